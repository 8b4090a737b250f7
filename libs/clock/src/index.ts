export * from './calendar';
export * from './day';
export * from './easter';
export * from './legal-clock';
