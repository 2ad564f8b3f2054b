export function Logo() {
  return (
    <span className="flex items-center gap-2 font-semibold text-base tracking-tight">
      <span className="size-5 bg-[url(/icon.svg)] bg-contain" />
      Toolglass
    </span>
  );
}
