const operations = {
  __proto__: null,
  read, nextFrame, selectCss, aim, release, locate, throughFrame, grabsAt, scroll, prepareTyping, selectOption,
  selectText, afterKeys, goBack,
};

Object.defineProperty(window, Symbol.for("arbigent"), {
  value: {
    numberOf,
    // Texts in and out: they cross Playwright's protocol far faster than objects do.
    async call(name, argument) {
      const result = await operations[name](parse(argument));
      return typeof result === "string" ? result : toJson(result);
    },
  },
});

const parse = JSON.parse;

// As in the reader, arrays are written by hand. Those of a result hold only numbers.
function toJson(result) {
  const write = (value) => (Array.isArray(value) ? `[${value.join()}]` : stringify(value?.toWellFormed?.() ?? value));
  return `{${Object.keys(result).map((key) => `"${key}":${write(result[key])}`).join()}}`;
}
