import { buffer } from 'node:stream/consumers';
import { gunzipSync, gzipSync } from 'node:zlib';
import { unzipSync, zipSync } from 'fflate';
import { extract, pack as tar } from 'tar-stream';
import { z } from 'zod';

/** The simulator unpacks in memory, so it stops far short of KSeF's 5 GB. */
const MAX_UNPACKED_BYTES = 1_000_000_000;

export const COMPRESSION = z
  .enum(['Zip', 'TarGz'])
  .nullish()
  .transform((type) => type ?? 'Zip');
export type Compression = z.infer<typeof COMPRESSION>;

export type ArchivedFile = readonly [name: string, bytes: Buffer];

/** Undefined when the archive is not of this type, is damaged or is too large. */
export async function unpack(archive: Buffer, type: Compression): Promise<ArchivedFile[] | undefined> {
  try {
    return type === 'Zip' ? unzip(archive) : await untar(archive);
  } catch {
    return undefined;
  }
}

export async function pack(files: readonly ArchivedFile[], type: Compression): Promise<Buffer> {
  if (type === 'Zip') return Buffer.from(zipSync(Object.fromEntries(files), { level: 1 }));
  const archive = tar();
  for (const [name, bytes] of files) archive.entry({ name }, bytes);
  archive.finalize();
  return gzipSync(await buffer(archive), { level: 1 });
}

function unzip(archive: Buffer): ArchivedFile[] {
  let total = 0;
  const files = unzipSync(archive, {
    filter({ name, originalSize }) {
      total += originalSize;
      if (total > MAX_UNPACKED_BYTES) throw new RangeError('The archive is too large.');
      return !name.endsWith('/');
    },
  });
  return Object.entries(files).map(([name, bytes]) => [name, Buffer.from(bytes)]);
}

async function untar(archive: Buffer): Promise<ArchivedFile[]> {
  const entries = extract();
  entries.end(gunzipSync(archive, { maxOutputLength: MAX_UNPACKED_BYTES }));
  const files: ArchivedFile[] = [];
  for await (const entry of entries) {
    const bytes = await buffer(entry);
    if (entry.header.type === 'file') files.push([entry.header.name, bytes]);
  }
  return files;
}
