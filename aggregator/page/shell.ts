// The page as one document. It holds nothing from the cluster: its script fetches all that.
import { createHash } from 'node:crypto';
import type { Reply } from '../http/server.ts';
import { compileClient } from './compile.mjs';

const hashOf = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

export function buildShell(): Reply {
  const { script, style } = compileClient();
  const policy = [
    "default-src 'none'",
    `script-src ${hashOf(script)}`,
    `style-src ${hashOf(style)}`,
    "connect-src 'self'",
    // For the empty icon, which keeps the browser from asking for one.
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    // The browser then refuses to parse any string as HTML.
    "require-trusted-types-for 'script'",
  ];
  return {
    type: 'text/html; charset=utf-8',
    headers: { 'Content-Security-Policy': policy.join('; '), 'Referrer-Policy': 'no-referrer' },
    body: `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>whydns</title>
<link rel="icon" href="data:,">
<style>${style}</style>
</head>
<body>
<noscript>This page needs JavaScript. The same report is at api/v1/report.</noscript>
<div id="app"></div>
<script>${script}</script>
</body>
</html>
`,
  };
}
