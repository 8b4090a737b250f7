import type { VNode } from 'preact';
import { session, sessionEnd } from '../api/session';
import { useStore } from '../lib/store';
import { Notice } from '../ui/badge';
import { Input, textOf } from '../ui/fields';
import logo from './logo.svg';

export function SignIn(): VNode {
  const reason = useStore(sessionEnd);
  return (
    <main class="gate">
      <form
        class="card"
        onSubmit={(event) => {
          event.preventDefault();
          session.set({ key: textOf(new FormData(event.currentTarget), 'key') });
        }}
      >
        <img src={logo} alt="" width={44} height={44} />
        <h1>Sign in to Railclerk</h1>
        {reason && <Notice tone="danger">{reason}</Notice>}
        <Input
          label="API key"
          name="key"
          type="password"
          required
          autofocus
          pattern="\s*[!-~]+\s*"
          title="The key alone, without spaces"
          help="It is kept in this tab until you close it or sign out."
        />
        <button class="primary">Sign in</button>
      </form>
      <p class="muted">On a new gateway, the first key is in the file that it names when it starts.</p>
    </main>
  );
}
