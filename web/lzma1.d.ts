// The package gives its source as its types, and that does not pass our stricter checks.

export function compress(bytes: Uint8Array, strength: number): Uint8Array;
export function decompress(bytes: Uint8Array): Uint8Array<ArrayBuffer>;
