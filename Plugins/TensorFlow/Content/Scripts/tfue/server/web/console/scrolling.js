/** Keeps the end of a growing element in view, until the user scrolls away from it. */
export class Follower {
  isFollowing = true;
  #element;
  #onChange;
  #lastTop = 0;

  constructor(element, onChange = () => {}) {
    this.#element = element;
    this.#onChange = onChange;
    element.onscroll = () => this.noticeScrolling();
    // Whoever opens a long line wants to read it from its start.
    element.addEventListener("click", ({ target }) => target.matches("button") && this.#set(this.#isAtEnd));
    new ResizeObserver(() => this.keepUp()).observe(element);
  }

  /** Only a move upwards ends the following. The end also leaves the view when a neighbour grows. */
  noticeScrolling() {
    if (this.#isAtEnd) this.#set(true);
    else if (this.#element.scrollTop < this.#lastTop) this.#set(false);
    this.#lastTop = this.#element.scrollTop;
  }

  keepUp() {
    if (this.isFollowing) this.#element.scrollTop = this.#element.scrollHeight;
    this.#lastTop = this.#element.scrollTop;
  }

  resume() {
    this.#set(true);
    this.keepUp();
  }

  get #isAtEnd() {
    const { scrollHeight, scrollTop, clientHeight } = this.#element;
    return scrollHeight - scrollTop - clientHeight < 4;
  }

  #set(isFollowing) {
    this.isFollowing = isFollowing;
    this.#onChange(isFollowing);
  }
}
