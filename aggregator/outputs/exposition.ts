// Prometheus' text format, for the metrics that are too many or too busy for prom-client's hashing of labels.

export function header(name: string, type: 'gauge' | 'counter' | 'histogram', help: string): string {
  return `# HELP whydns_${name} ${help}\n# TYPE whydns_${name} ${type}\n`;
}

export function label(name: string, value: string): string {
  return `${name}="${value.replace(/[\\"\n]/g, (found) => (found === '\n' ? '\\n' : `\\${found}`))}"`;
}

export function line(name: string, labels: string, value: number): string {
  return `whydns_${name}{${labels}} ${value}\n`;
}
