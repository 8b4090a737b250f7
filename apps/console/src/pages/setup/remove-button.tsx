import type { VNode } from 'preact';
import { DialogButton } from '../../ui/buttons';
import { FormDialog } from '../../ui/overlays';

interface RemoveProps {
  readonly verb: 'Remove' | 'Revoke';
  readonly subject: string;
  readonly consequence: string;
  readonly removes: () => Promise<unknown>;
}

export function RemoveButton({ verb, subject, consequence, removes }: RemoveProps): VNode {
  const remove = async (): Promise<string> => {
    await removes();
    return `${verb}d ${subject}.`;
  };
  const dialog = (
    <FormDialog title={`${verb} ${subject}?`} confirm={verb} destructive onSubmit={remove}>
      <p>{consequence}</p>
    </FormDialog>
  );
  return <DialogButton label={verb} look="quiet" opens={dialog} />;
}
