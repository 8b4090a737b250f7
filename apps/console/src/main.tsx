import '@fontsource-variable/inter';
import { render } from 'preact';
import { App } from './shell/app';
import './styles/index.css';

render(<App />, document.body);
