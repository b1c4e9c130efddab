export const byId = (id) => document.getElementById(id);

/** Strings among `children` become text, never markup. */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export const quietButton = (label, onclick) => make("button", { type: "button", className: "quiet", onclick }, label);

export function onSubmit(form, action) {
  form.onsubmit = (event) => {
    event.preventDefault();
    action(event);
  };
  form.onkeydown = ({ key, ctrlKey, metaKey, target }) => {
    if (key === "Enter" && (ctrlKey || metaKey) && target.matches("textarea")) form.requestSubmit();
  };
}

/** Arrow keys, Home and End move the focus among the container's buttons. */
export function moveFocusWithArrows(container) {
  container.onkeydown = (event) => {
    const buttons = [...container.querySelectorAll("button:not([hidden])")];
    const index = buttons.indexOf(event.target);
    const [previous, next] = [index - 1, (index + 1) % buttons.length];
    const target = { ArrowUp: previous, ArrowLeft: previous, ArrowDown: next, ArrowRight: next, Home: 0, End: -1 }[event.key];
    if (target === undefined) return;
    event.preventDefault();
    buttons.at(target).focus();
  };
}

/** Returns a function that has `show` called soon. The longer that takes, the rarer it is, so a flood cannot stall the page. */
export function throttled(show) {
  let isDue = false;
  let notBefore = 0;
  const showAndTime = () => {
    isDue = false;
    const began = performance.now();
    show();
    notBefore = performance.now() + Math.min(6 * (performance.now() - began), 1000);
  };
  return () => {
    if (!isDue) setTimeout(showAndTime, Math.max(20, notBefore - performance.now()));
    isDue = true;
  };
}
