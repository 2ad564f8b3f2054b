// Each pattern starts with a literal and has no nested repetition, so a scan takes linear time. None matches a quote or
// half an escape, so masking inside JSON text leaves it JSON. A look-behind keeps the label and masks only the secret.
const START = String.raw`(?<=^|[^A-Za-z0-9]|\\[nrt])`;
const PATTERNS = [
  String.raw`${START}sk-(?=[\w-]{0,200}[A-Z\d])[\w-]{20,}`,
  `${START}(?:[sr]k_(?:live|test)_|gsk_|xai-|pplx-|hf_|r8_|gh[pousr]_|npm_|whsec_)[A-Za-z0-9]{20,}`,
  String.raw`${START}(?:github_pat_|glpat-|lsv2_|xox[abeprs]-|ya29\.|AIza)[\w-]{20,}`,
  String.raw`${START}A[KS]IA[A-Z0-9]{16}\b`,
  String.raw`${START}eyJ[\w-]{8,2000}\.eyJ[\w-]{8,}\.[\w-]{8,}`,
  String.raw`(?<=(?:[Bb]earer|BEARER) )(?=[\w.~+/-]{0,200}\d|[\w.~+/-]{24})[\w.~+/-]{12,}=*`,
  String.raw`(?<=[Aa]uthorization[\\"':= ]{1,8}Basic )[A-Za-z0-9+/]{8,}=*`,
  String.raw`(?<=://[^\s:/?#@"\\\[]{0,128}:)(?!\[redacted:)[^\s/"\\]{1,256}(?=@[\w[])`,
  String.raw`(?<=[?&](?:api[_-]?key|access_token|client_secret|password)=)[^\s&"'\\#\[]{4,}`,
  String.raw`-----BEGIN [A-Z ]{0,24}PRIVATE KEY(?: BLOCK)?-----(?:[\w\s+/=:,]|\\{1,4}[nr/]|-(?!----)){0,20000}(?:-----END [A-Z ]{0,40}-----)?`,
];
const CREDENTIAL = new RegExp(PATTERNS.join("|"), "g");

// What every pattern above needs, led by its rarest character: several times quicker to scan for, and safe on bytes
// where anything may precede a value.
const HINT = new RegExp(
  [
    String.raw`-(?<=sk-|xai-|pplx-|glpat-|xox.-)[\w-]{20}`,
    String.raw`_(?<=k_live_|k_test_|gsk_|hf_|r8_|gh._|npm_|whsec_|b_pat_|lsv2_)[\w-]{20}`,
    "=(?<=key=|token=|secret=|password=)",
    String.raw`A(?:Iza|[KS]IA|RER |TE KEY)|[Bb]earer \S{12}|Basic (?<=ization.{1,8}Basic )|J(?<=\.eyJ)|ya29\.`,
    String.raw`://[^\s/"]{1,400}@`,
  ].join("|"),
);

/** Never false for text that `maskCredentials` would change. */
export const mayHoldCredential = (text: string): boolean => HINT.test(text);

/** Replaces provider keys, bearer tokens, passwords in URLs and private keys by what `tokenFor` gives. */
export const maskCredentials = (text: string, tokenFor: (secret: string) => string): string =>
  HINT.test(text) ? text.replace(CREDENTIAL, (secret) => tokenFor(secret)) : text;

const SECRET_KEY =
  /(?:^|[._-])(?:authorization|cookie|password(?:\d|[_-]?confirm(?:ation)?)?|passwd|passphrase|secret|(?:api|private|secret(?:[_-]?access)?)[_-]?key|(?:access|refresh|auth|api|bearer|id|session)[_-]?token)$/i;

/** Whether a header, attribute or field of this name holds a secret, whatever its value looks like. */
export const isSecretKey = (key: string): boolean => SECRET_KEY.test(key);
