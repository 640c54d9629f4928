import type { ErrorKind } from "../generated/cpu/shnn";

/** What Rust says of an error, as plain data that a worker can post. */
export interface ErrorFacts {
  message: string;
  kind: ErrorKind;
  setting: string | null;
  at: number | null;
}

/** Of anything that was thrown. */
export function factsOf(error: unknown): ErrorFacts {
  const {
    message = String(error),
    kind = "failure",
    setting = null,
    at = null,
  } = Object(error) as Partial<ErrorFacts>;
  return { message, kind, setting, at };
}

/** Why a lab refused a call, or failed at it. */
export class LabError extends Error {
  readonly kind: ErrorKind;
  /** The attribute that it concerns. */
  readonly setting: string | null;
  /** The characters before the fault, in that attribute's formula. */
  readonly at: number | null;

  constructor({ message, kind = "failure", setting = null, at = null }: Partial<ErrorFacts>) {
    super(message);
    [this.kind, this.setting, this.at] = [kind, setting, at];
  }
}
