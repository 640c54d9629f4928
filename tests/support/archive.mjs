// A NumPy archive, written as `numpy.savez` does.
import { gzipSync } from "node:zlib";

export const SWING_ROWS = 400;

function array(values) {
  const header =
    `{'descr': '<f8', 'fortran_order': False, 'shape': (${values.length},), }`.padEnd(117) + "\n";
  return Buffer.concat([
    Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}`, "latin1"),
    Buffer.from(Float64Array.from(values).buffer),
  ]);
}

/** Little-endian numbers, each a pair of its size in bytes and its value. */
function fields(...pairs) {
  return Buffer.concat(pairs.map(([size, value]) => Buffer.from(Uint32Array.of(value).buffer, 0, size)));
}

function zip(files) {
  const [bodies, directory] = [[], []];
  for (const [name, bytes] of Object.entries(files)) {
    // A gzip stream ends with the same checksum, and then the length.
    const checksum = gzipSync(bytes).subarray(-8).readUInt32LE();
    const facts = fields(
      [2, 20],
      [4, 0],
      [4, 0],
      [4, checksum],
      [4, bytes.length],
      [4, bytes.length],
      [2, name.length],
      [2, 0],
    );
    const place = fields([2, 0], [4, 0], [4, 0], [4, Buffer.concat(bodies).length]);
    directory.push(Buffer.from("PK\x01\x02\x14\x00"), facts, place, Buffer.from(name));
    bodies.push(Buffer.from("PK\x03\x04"), facts, Buffer.from(name), bytes);
  }
  const [body, index, count] = [Buffer.concat(bodies), Buffer.concat(directory), Object.keys(files).length];
  const end = fields([4, 0], [2, count], [2, count], [4, index.length], [4, body.length], [2, 0]);
  return Buffer.concat([body, index, Buffer.from("PK\x05\x06"), end]);
}

/** The arrays `t` and `q` of a spring. */
export function swingArchive() {
  const times = Array.from({ length: SWING_ROWS }, (_, row) => 0.05 * row);
  return zip({
    "t.npy": array(times),
    "q.npy": array(times.map((t) => Math.exp(-0.03 * t) * Math.cos(2 * t))),
  });
}
