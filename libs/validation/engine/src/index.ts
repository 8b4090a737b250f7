// The pipeline alone, free of Nest, so that a worker thread starts quickly and stays small.
export * from './examination';
export * from './examine';
