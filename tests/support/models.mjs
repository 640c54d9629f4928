// Model files, taken apart and put together again.

const headerEnd = (file) => 8 + Number(file.readBigUInt64LE(0));
const headerOf = (file) => JSON.parse(file.subarray(8, headerEnd(file)));

export const metadataOf = (file) => JSON.parse(headerOf(file).__metadata__.shnn);

/** `file` with other metadata, or with none. */
export function withMetadata(file, metadata) {
  const header = Buffer.from(
    JSON.stringify({ ...headerOf(file), __metadata__: metadata && { shnn: JSON.stringify(metadata) } }),
  );
  const length = Buffer.alloc(8);
  length.writeBigUInt64LE(BigInt(header.length));
  return Buffer.concat([length, header, file.subarray(headerEnd(file))]);
}

export const exported = async (demo) =>
  Buffer.from(await demo.evaluate(async (element) => [...(await element.exportModel())]));

export const load = (demo, file) =>
  demo.evaluate((element, bytes) => element.load(new Uint8Array(bytes)), [...file]);

export const pick = (demo, buffer, name = "model.safetensors") =>
  demo.locator("input[type=file]").setInputFiles({ name, mimeType: "application/octet-stream", buffer });
