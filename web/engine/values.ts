// What `energy()` and `field()` return.

import type { Evaluation } from "../generated/cpu/shnn.js";

/** A value for each state. `outside` has the indices of the states that lie where the model had no data. */
export type Values<Value> = Value[] & { readonly outside: number[] };

function reporting<Value>(values: Value[], outside: number[]): Values<Value> {
  if (outside.length > 0)
    console.warn(
      `shnn: ${outside.length} of ${values.length} points lie outside the region where the model had data`,
    );
  // Not enumerable, so that the result still compares and prints as a plain array.
  return Object.defineProperty(values, "outside", { value: outside }) as Values<Value>;
}

export const energiesOf = ({ energies, outside }: Evaluation): Values<number> => reporting(energies, outside);
export const fieldsOf = ({ fields, outside }: Evaluation): Values<number[]> => reporting(fields, outside);
