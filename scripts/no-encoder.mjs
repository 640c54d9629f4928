// Stands for lzma1's encoder, which that package would bundle along with its decoder.
export class Encoder {}
