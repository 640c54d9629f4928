const RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹";

/** Two digits and a power of ten: 5.3×10⁻³. */
export function scientific(value: number): string {
  const [digits, power] = value.toExponential(1).split("e");
  if (power === undefined) return "not finite";
  const raised = power
    .replace("+", "")
    .replace("-", "⁻")
    .replace(/\d/g, (digit) => RAISED.charAt(Number(digit)));
  return power === "+0" ? `${digits}` : `${digits}×10${raised}`;
}

/** A state, as the attribute `start` takes it. */
export function stateText(state: ArrayLike<number>): string {
  return Array.from(state, (value) => Number(value.toPrecision(4))).join(",");
}

/** "1 epoch", "2,000 pairs". */
export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function duration(seconds: number): string {
  return seconds < 1 ? `${(1000 * seconds).toFixed(0)} ms` : `${seconds.toFixed(1)} s`;
}
