import { useActionState } from "react";
import { Logo } from "./logo.tsx";

/** Trades the read key for an HttpOnly cookie, so that no script keeps it. Returns what went wrong. */
async function signIn(_: string, form: FormData): Promise<string> {
  const reply = await fetch("/api/v1/session", {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ key: String(form.get("key")).trim() }),
  }).catch(() => undefined);
  if (!reply) return "The collector did not answer.";
  if (!reply.ok)
    return reply.status === 401 ? "That is not the read key." : `Signing in failed (HTTP ${reply.status}).`;
  location.reload();
  return "";
}

export function SignIn() {
  const [problem, action, pending] = useActionState(signIn, "");
  return (
    <main className="grid min-h-dvh place-content-center bg-canvas p-4">
      <title>Sign in · Toolglass</title>
      <form action={action} className="grid w-80 gap-3 rounded-xl border bg-surface p-6 shadow-xs">
        <Logo />
        <h1 className="mt-2 font-semibold text-xl tracking-tight">Sign in</h1>
        <label className="grid gap-1.5 text-soft">
          Read key
          <input name="key" type="password" required autoComplete="current-password" className="field h-9 text-sm" />
        </label>
        <p role="alert" className="text-bad text-xs empty:hidden">
          {problem}
        </p>
        <button type="submit" disabled={pending} className="button-primary h-9 text-sm">
          Sign in
        </button>
        <p className="text-muted text-xs">
          The value of <code>TOOLGLASS_READ_KEY</code> where the collector runs.
        </p>
      </form>
    </main>
  );
}
