import { useMutation, useQueryClient } from '@tanstack/preact-query';
import { X } from 'lucide-preact';
import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { useMe } from '../api/queries';
import { createStore, useStore } from '../lib/store';
import { MODES, type Term } from '../lib/vocabulary';
import { Badge, ToneIcon } from './badge';
import { Failure } from './states';

const TOAST_MS = 6000;

// Held apart from the page, so that a dialog outlives the row that opened it.
const dialog = createStore<VNode | null>(null);
const toast = createStore<Term | null>(null);

export const openDialog = dialog.set;
export const closeDialog = (): void => dialog.set(null);
export const announce = (label: string, tone: Term['tone'] = 'good'): void => toast.set({ label, tone });

export function Overlays(): VNode {
  const message = useStore(toast);
  useEffect(() => {
    const timer = setTimeout(() => toast.set(null), TOAST_MS);
    return () => clearTimeout(timer);
  }, [message]);
  useLayoutEffect(() => closeDialog, []);
  return (
    <>
      {useStore(dialog)}
      <div class="toasts" role="status">
        {message && (
          <p class="toast">
            <ToneIcon tone={message.tone} />
            {message.label}
          </p>
        )}
      </div>
    </>
  );
}

interface DialogProps {
  readonly title: string;
  readonly wide?: boolean;
  readonly children: ComponentChildren;
}

/** It names the mode, because it covers the page that otherwise does. */
export function Dialog({ title, wide, children }: DialogProps): VNode {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    const shown = element.current;
    shown?.showModal();
    shown?.querySelector<HTMLElement>('input, select')?.focus();
    return () => {
      shown?.close();
      opener?.focus();
    };
  }, []);
  return (
    <dialog ref={element} class={wide ? 'wide' : undefined} aria-label={title} onCancel={closeDialog}>
      <header>
        <h2 class="grow">{title}</h2>
        <Badge {...MODES[useMe().client.mode]} />
        <button class="quiet icon" aria-label="Close" onClick={closeDialog}>
          <X />
        </button>
      </header>
      {children}
    </dialog>
  );
}

interface FormDialogProps extends DialogProps {
  readonly confirm: string;
  readonly destructive?: boolean;
  readonly disabled?: boolean;
  /** Answers what to announce, or the dialog that follows. */
  readonly onSubmit: (form: FormData) => Promise<string | VNode>;
}

/** Asks before it acts. A failure leaves it open with what was typed. Either way, all data is read again. */
export function FormDialog({
  confirm,
  destructive,
  disabled,
  onSubmit,
  children,
  ...frame
}: FormDialogProps): VNode {
  const queries = useQueryClient();
  const { mutate, isPending, error } = useMutation({
    mutationFn: onSubmit,
    onSuccess(result) {
      if (typeof result !== 'string') return openDialog(result);
      closeDialog();
      announce(result);
    },
    onSettled: () => void queries.invalidateQueries(),
  });
  return (
    <Dialog {...frame}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          mutate(new FormData(event.currentTarget));
        }}
      >
        {children}
        {error && <Failure error={error} />}
        <footer class="actions">
          <button type="button" onClick={closeDialog}>
            Back
          </button>
          <button class={destructive ? 'destructive' : 'primary'} disabled={disabled || isPending}>
            {confirm}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
