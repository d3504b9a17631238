export function compileClient(): { script: string; style: string };
