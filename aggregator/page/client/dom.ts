// Views build fresh elements, and `update` brings the page in line with them. Strings only ever become text.
export type Child = Node | string | false | undefined | Child[];
type Attributes = Record<string, string | number | boolean | undefined>;

function flatten(child: Child): (Node | string)[] {
  return Array.isArray(child) ? child.flatMap(flatten) : child ? [child] : [];
}

/** `tag` may carry classes, as in `p.quiet`. An `id` or `data-key` keeps an element's identity across updates. */
export function h(tag: string, attributes: Attributes = {}, ...children: Child[]): HTMLElement {
  const [name = 'div', ...classes] = tag.split('.');
  const element = document.createElement(name);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes))
    if (value !== undefined && value !== false) element.setAttribute(key, value === true ? '' : String(value));
  element.append(...flatten(children));
  return element;
}

function keyOf(node: Node): string {
  return node instanceof HTMLElement ? `${node.nodeName} ${node.dataset.key ?? node.id}` : node.nodeName;
}

function patchNode(old: Node, fresh: Node): void {
  if (!(old instanceof Element && fresh instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    // Once a fold is on the page, whether it is open is the reader's choice.
    if (name === 'open' || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  patchChildren(old, [...fresh.childNodes]);
}

function patchChildren(parent: Element, wanted: Node[]): void {
  const spare = new Map<string, ChildNode[]>();
  for (const node of [...parent.childNodes].reverse()) {
    const alike = spare.get(keyOf(node)) ?? [];
    alike.push(node);
    spare.set(keyOf(node), alike);
  }
  const nodes = wanted.map((fresh) => {
    const old = spare.get(keyOf(fresh))?.pop();
    if (old) patchNode(old, fresh);
    return old ?? fresh;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** Leaves focus, typed text, selected text and open folds as they are. */
export function update(root: Element, ...children: Child[]): void {
  const focused = document.activeElement;
  const section = focused?.closest('section');
  patchChildren(root, [...h('div', {}, children).childNodes]);
  // Moving an element drops its focus. Where it has gone altogether, the reader stays in its section.
  const heir = focused?.isConnected ? focused : section;
  if (heir instanceof HTMLElement && heir !== document.activeElement) heir.focus({ preventScroll: true });
}
