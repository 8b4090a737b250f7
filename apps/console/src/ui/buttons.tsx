import { useMutation, useQueryClient } from '@tanstack/preact-query';
import { Download, type LucideIcon } from 'lucide-preact';
import type { VNode } from 'preact';
import { dataOf } from '../api/client';
import { useMe } from '../api/queries';
import type { Scope } from '../api/types';
import { saveFile } from '../lib/files';
import { announce, openDialog } from './overlays';

interface ButtonProps {
  readonly label: string;
  readonly icon?: LucideIcon;
  readonly look?: 'primary' | 'quiet';
  /** A key without it sees the button disabled, and why. */
  readonly needs?: Scope;
}

function Button({
  label,
  icon: Icon,
  look,
  needs,
  busy,
  onClick,
}: ButtonProps & { busy?: boolean; onClick: () => void }): VNode {
  const { scopes } = useMe();
  const barred = needs !== undefined && !scopes.includes(needs);
  return (
    <button
      type="button"
      class={look}
      disabled={barred}
      aria-disabled={busy}
      title={barred ? `This needs a key with the scope ${needs}.` : undefined}
      onClick={busy ? undefined : onClick}
    >
      {Icon && <Icon />}
      {label}
    </button>
  );
}

export function DialogButton({ opens, ...button }: ButtonProps & { opens: VNode }): VNode {
  return <Button {...button} onClick={() => openDialog(opens)} />;
}

const announceFailure = (error: Error): void => announce(error.message, 'danger');

/** Acts at once. `does` answers what to announce. */
export function ActionButton({ does, ...button }: ButtonProps & { does: () => Promise<string> }): VNode {
  const queries = useQueryClient();
  const { mutate, isPending } = useMutation({
    mutationFn: does,
    onSuccess: (message) => announce(message),
    onError: announceFailure,
    onSettled: () => void queries.invalidateQueries(),
  });
  return <Button {...button} busy={isPending} onClick={() => mutate()} />;
}

interface DownloadProps {
  readonly label: string;
  readonly name: string;
  readonly fetches: () => Promise<{ data?: Blob }>;
}

/** A link could not carry the key, so the file is fetched and then handed to the browser. */
export function DownloadButton({ label, name, fetches }: DownloadProps): VNode {
  const { mutate, isPending } = useMutation({
    mutationFn: async () => saveFile(name, await dataOf(fetches())),
    onError: announceFailure,
  });
  return <Button label={label} icon={Download} busy={isPending} onClick={() => mutate()} />;
}
