/** Rust's messages are written to follow "error:". This makes sentences of them. */
export function sentence(text: string): string {
  // Names such as `h` and `lm` keep their case.
  const capitalised = /^(h|lm|adamw|dt) /.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1);
  return /[.!?:]$/.test(text) ? capitalised : `${capitalised}.`;
}

export function messageOf(error: unknown): string {
  return sentence(error instanceof Error ? error.message : String(error));
}

/** Text from a file or a URL, cut to a length that fits in a message. */
export function excerpt(text: string): string {
  return text.length > 60 ? `${text.slice(0, 60)}…` : text;
}

export function superseded(): DOMException {
  return new DOMException("A later request, or the element's removal, ended this one.", "AbortError");
}

export function isSuperseded(error: unknown): boolean {
  return error instanceof DOMException && error.name === "AbortError";
}
