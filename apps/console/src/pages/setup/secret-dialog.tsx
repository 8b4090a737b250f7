import { Copy } from 'lucide-preact';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Input } from '../../ui/fields';
import { closeDialog, Dialog } from '../../ui/overlays';

/** Shows a secret for the only time. */
export function SecretDialog({
  title,
  label,
  secret,
}: {
  title: string;
  label: string;
  secret: string;
}): VNode {
  const [copied, setCopied] = useState(false);
  return (
    <Dialog title={title}>
      <Input
        label={label}
        value={secret}
        readOnly
        class="secret"
        help="Store it now. It cannot be shown again."
        onFocus={({ currentTarget }) => currentTarget.select()}
      />
      <footer class="actions">
        {isSecureContext && (
          <button onClick={() => void navigator.clipboard.writeText(secret).then(() => setCopied(true))}>
            <Copy />
            {copied ? 'Copied' : 'Copy'}
          </button>
        )}
        <button class="primary" onClick={closeDialog}>
          Done
        </button>
      </footer>
    </Dialog>
  );
}
