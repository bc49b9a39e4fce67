// Moves through a flame graph by keyboard. The style sheet zooms in on the frame that has the focus.

/**
 * The frame that each key leads to. Callees are drawn above their caller.
 * @type {Record<string, ((frame: Element) => Element | null | undefined) | undefined>}
 */
const MOVES = {
  ArrowUp: (frame) => {
    const weight = (/** @type {HTMLElement} */ callee) => parseFloat(callee.style.width);
    const callees = /** @type {NodeListOf<HTMLElement>} */ (frame.querySelectorAll(":scope > .callees > .frame"));
    return [...callees].sort((one, other) => weight(other) - weight(one))[0];
  },
  ArrowDown: (frame) => frame.parentElement?.closest(".frame"),
  ArrowLeft: (frame) => frame.previousElementSibling,
  ArrowRight: (frame) => frame.nextElementSibling,
  Escape: (frame) => frame.closest(".graph")?.firstElementChild,
};

addEventListener("keydown", (event) => {
  const [move, frame] = [MOVES[event.key], document.activeElement?.closest(".frame")];
  if (!move || !frame || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  move(frame)?.querySelector("span")?.focus();
});
