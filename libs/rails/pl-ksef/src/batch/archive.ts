import { createHash } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline, Readable } from 'node:stream';
import { createGzip } from 'node:zlib';
import { pack } from 'tar-stream';
import { encrypt, hashOf, type SessionKey } from '../api/encryption';

/** KSeF takes 50 parts of up to 100 MB. Small ones upload side by side, and cost little memory. */
const PART_BYTES = 5_000_000;

/** Fits those 50 parts even if nothing compresses. */
export const MAX_ARCHIVE_BYTES = 200_000_000;

export interface Entry {
  readonly name: string;
  readonly bytes: Buffer;
}

/** An encrypted part, waiting in a file. */
export interface Part {
  readonly ordinalNumber: number;
  readonly fileSize: number;
  readonly fileHash: string;
  readonly path: string;
}

export interface Archive {
  /** Of the whole archive, before it was split and encrypted. */
  readonly fileSize: number;
  readonly fileHash: string;
  readonly parts: readonly Part[];
}

/**
 * Archives, splits and encrypts, holding one part in memory at a time. KSeF wants every hash before the first
 * upload, so the parts wait in `folder`; their key is never written anywhere.
 */
export async function writeArchive(
  entries: AsyncIterable<Entry>,
  key: SessionKey,
  folder: string,
  partBytes = PART_BYTES,
): Promise<Archive> {
  const hash = createHash('sha256');
  const parts: Part[] = [];
  let fileSize = 0;
  for await (const plain of split(tarGz(entries), partBytes)) {
    hash.update(plain);
    fileSize += plain.length;
    const encrypted = encrypt(plain, key);
    const ordinalNumber = parts.length + 1;
    const path = join(folder, `${ordinalNumber}.aes`);
    await writeFile(path, encrypted);
    parts.push({ ordinalNumber, fileSize: encrypted.length, fileHash: hashOf(encrypted), path });
  }
  return { fileSize, fileHash: hash.digest('base64'), parts };
}

function tarGz(entries: AsyncIterable<Entry>): Readable {
  const tar = pack();
  const fill = async (): Promise<void> => {
    for await (const { name, bytes } of entries) {
      // The callback waits until the reader has caught up.
      await new Promise<void>((resolve, reject) =>
        tar.entry({ name }, bytes, (error) => (error ? reject(error) : resolve())),
      );
    }
    tar.finalize();
  };
  fill().catch((error: Error) => tar.destroy(error));
  // The tar's many small writes are joined first, because zlib takes a trip to the thread pool for each.
  // A failure anywhere destroys the last stream too, and so reaches its reader.
  return pipeline(
    Readable.from(split(tar as AsyncIterable<Buffer>, 256_000), { objectMode: false }),
    createGzip(),
    () => undefined,
  );
}

/** Pieces of exactly `size` bytes, and then what is left. */
async function* split(chunks: AsyncIterable<Buffer>, size: number): AsyncGenerator<Buffer> {
  let gathered: Buffer[] = [];
  let length = 0;
  for await (const chunk of chunks) {
    gathered.push(chunk);
    length += chunk.length;
    if (length < size) continue;
    let rest = Buffer.concat(gathered);
    for (; rest.length >= size; rest = rest.subarray(size)) yield rest.subarray(0, size);
    [gathered, length] = [[rest], rest.length];
  }
  if (length > 0) yield Buffer.concat(gathered);
}
