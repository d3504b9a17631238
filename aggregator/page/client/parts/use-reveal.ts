import { useLayoutEffect, useState } from 'preact/hooks';

/** Gives a function that unfolds the element with that id, scrolls to it and focuses it, as soon as it is drawn. */
export function useReveal(): (id: string) => void {
  const [wanted, setWanted] = useState('');
  useLayoutEffect(() => {
    const element = wanted && document.getElementById(wanted);
    if (!element) return;
    for (let fold = element.closest('details'); fold; fold = fold.parentElement?.closest('details') ?? null)
      fold.open = true;
    element.scrollIntoView();
    (element.querySelector<HTMLElement>(':scope > summary') ?? element).focus({ preventScroll: true });
    setWanted('');
  });
  return setWanted;
}
