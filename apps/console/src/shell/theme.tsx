import { Monitor, Moon, Sun } from 'lucide-preact';
import type { VNode } from 'preact';
import { createStore, useStore } from '../lib/store';

const STORAGE_NAME = 'railclerk.theme';
const THEMES = {
  system: { icon: Monitor, next: 'light' },
  light: { icon: Sun, next: 'dark' },
  dark: { icon: Moon, next: 'system' },
} as const;
type Theme = keyof typeof THEMES;

const theme = createStore<Theme>('system');
theme.subscribe((name) => (document.documentElement.dataset.theme = name));
const stored = localStorage.getItem(STORAGE_NAME);
if (stored === 'light' || stored === 'dark') theme.set(stored);

export function ThemeButton(): VNode {
  const current = useStore(theme);
  const { icon: Icon, next } = THEMES[current];
  const change = (): void => {
    theme.set(next);
    localStorage.setItem(STORAGE_NAME, next);
  };
  return (
    <button class="quiet icon" aria-label={`Theme: ${current}`} title={`Theme: ${current}`} onClick={change}>
      <Icon />
    </button>
  );
}
