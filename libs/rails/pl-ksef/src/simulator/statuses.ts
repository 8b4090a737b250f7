/** KSeF's verdicts travel inside HTTP 200, and one number means different things for different objects. */
const DESCRIPTIONS = {
  login: {
    100: 'Uwierzytelnianie w toku',
    200: 'Uwierzytelnianie zakończone sukcesem',
    415: 'Uwierzytelnianie zakończone niepowodzeniem',
    425: 'Uwierzytelnienie unieważnione',
    450: 'Uwierzytelnianie zakończone niepowodzeniem z powodu błędnego tokenu',
    460: 'Uwierzytelnianie zakończone niepowodzeniem z powodu błędu certyfikatu',
    470: 'Uwierzytelnianie zakończone niepowodzeniem',
    480: 'Uwierzytelnienie zablokowane',
  },
  online: {
    100: 'Sesja interaktywna otwarta',
    170: 'Sesja interaktywna zamknięta',
    200: 'Sesja interaktywna przetworzona pomyślnie',
    415: 'Błąd odszyfrowania dostarczonego klucza',
    440: 'Sesja anulowana',
    445: 'Błąd weryfikacji, brak poprawnych faktur',
  },
  batch: {
    100: 'Sesja wsadowa rozpoczęta',
    150: 'Trwa przetwarzanie',
    200: 'Sesja wsadowa przetworzona pomyślnie',
    405: 'Błąd weryfikacji poprawności dostarczonych elementów paczki',
    415: 'Błąd odszyfrowania dostarczonego klucza',
    420: 'Przekroczony limit faktur w sesji',
    430: 'Błąd dekompresji pierwotnego archiwum',
    435: 'Błąd odszyfrowania zaszyfrowanych części archiwum',
    440: 'Sesja anulowana',
    445: 'Błąd weryfikacji, brak poprawnych faktur',
  },
  invoice: {
    100: 'Faktura przyjęta do dalszego przetwarzania',
    150: 'Trwa przetwarzanie',
    200: 'Sukces',
    405: 'Przetwarzanie anulowane z powodu błędu sesji',
    410: 'Nieprawidłowy zakres uprawnień',
    415: 'Brak możliwości wysyłania faktury z załącznikiem',
    430: 'Błąd weryfikacji pliku faktury',
    435: 'Błąd odszyfrowania pliku',
    440: 'Duplikat faktury',
    450: 'Błąd weryfikacji semantyki dokumentu faktury',
  },
  export: {
    100: 'Eksport faktur w toku',
    200: 'Eksport faktur zakończony sukcesem',
    210: 'Eksport faktur wygasł i nie jest już dostępny do pobrania',
    415: 'Błąd odszyfrowania dostarczonego klucza',
    420: 'Zakres filtrowania wykracza poza dostępny zakres danych',
  },
} satisfies Record<string, Record<number, string>>;

export interface Verdict {
  readonly code: number;
  readonly detail?: string;
}

export interface Status {
  readonly code: number;
  readonly description: string;
  readonly details?: readonly string[];
}

export function statusOf(object: keyof typeof DESCRIPTIONS, { code, detail }: Verdict): Status {
  const known: Readonly<Record<number, string>> = DESCRIPTIONS[object];
  const otherwise = code === 550 ? 'Operacja została anulowana przez system' : `Nieznany błąd (${code})`;
  return { code, description: known[code] ?? otherwise, details: detail ? [detail] : undefined };
}
