// The globals that Maestro gives to scripts. The value of this file is the function that answers a request.
((run) => {
  "use strict";
  const { parse, stringify } = JSON;
  const { askHost } = globalThis;
  delete globalThis.askHost;

  const call = (service, ...args) => {
    const answer = parse(askHost(stringify({ service, arguments: args })));
    if ("error" in answer) throw new Error(answer.error);
    return answer.value;
  };

  const asText = (value) => {
    if (typeof value === "object" && value !== null && !(value instanceof Error || value instanceof RegExp)) {
      try {
        return value instanceof Date ? value.toISOString() : stringify(value);
      } catch {
        return "[object Object]";
      }
    }
    return String(value).toWellFormed();
  };

  const request = (method) => (url, options) =>
    call("http", String(url), method ?? options?.method ?? "GET", options ?? {});
  const log = (...values) => void call("log", values.map(asText).join(" "));
  const methods = (make) => new Proxy({}, { get: (_, name) => (typeof name === "string" ? make(name) : undefined) });
  const direct = ["expression", "numerify", "letterify", "bothify"];

  const maestro = {};
  const permanent = {
    output: {},
    maestro,
    http: { get: request("GET"), post: request("POST"), put: request("PUT"), delete: request("DELETE"), request: request() },
    faker: methods((provider) =>
      direct.includes(provider)
        ? (...args) => call("faker", "", provider, ...args)
        : () => methods((method) => (...args) => call("faker", provider, method, ...args)),
    ),
    json: (text) => parse(text),
    relativePoint: (x, y) => `${Math.ceil(x * 100)}%,${Math.ceil(y * 100)}%`,
  };
  Object.assign(globalThis, permanent, { console: { log, info: log, debug: log, warn: log, error: log }, print: log });
  // An unknown name is undefined and not an error, so that `${NAME || 'default'}` works.
  Object.setPrototypeOf(globalThis, new Proxy(Object.prototype, { has: () => true }));

  // QuickJS has no locale data, and ignores locales and options. What is not written here as Maestro gives it fails.
  const localized = (type, name, locales, format) => {
    type.prototype[name] = function (...args) {
      const [locale = "en-US", options = {}] = args.slice(name === "localeCompare" ? 1 : 0);
      const known = locales.includes(String(locale)) && Object.keys(options).length === 0;
      const result = known ? format(this, String(locale), args[0]) : undefined;
      if (result !== undefined) return result;
      throw new Error(`the built-in engine has no locale data for this ${name}; pass --maestro-engine cli`);
    };
  };
  const english = ["en", "en-US", "en-GB"];
  const two = (number) => String(number).padStart(2, "0");
  const day = (date, locale) =>
    locale === "en-GB"
      ? `${two(date.getDate())}/${two(date.getMonth() + 1)}/${date.getFullYear()}`
      : `${date.getMonth() + 1}/${date.getDate()}/${date.getFullYear()}`;
  const time = (date, locale) => {
    const [hours, rest] = [date.getHours(), `${two(date.getMinutes())}:${two(date.getSeconds())}`];
    return locale === "en-GB" ? `${two(hours)}:${rest}` : `${hours % 12 || 12}:${rest}\u202f${hours < 12 ? "AM" : "PM"}`;
  };
  const dates = { toLocaleDateString: [day], toLocaleTimeString: [time], toLocaleString: [day, time] };
  for (const [name, parts] of Object.entries(dates)) {
    localized(Date, name, english, (date, locale) =>
      Number.isNaN(date.getTime()) ? "Invalid Date" : parts.map((part) => part(date, locale)).join(", "),
    );
  }
  const grouped = (digits) => String(digits).replace(/\B(?=(\d{3})+$)/g, ",");
  localized(BigInt, "toLocaleString", english, grouped);
  localized(Number, "toLocaleString", english, (boxed) => {
    const value = Number(boxed);
    const sign = value < 0 || Object.is(value, -0) ? "-" : "";
    if (!Number.isFinite(value)) return Number.isNaN(value) ? "NaN" : `${sign}\u221e`;
    if (Math.abs(value) >= 1e21) return undefined;
    // From its decimal digits, in which 1.0005 rounds up.
    const [whole, fraction = ""] = String(Math.abs(value) < 1e-6 ? 0 : Math.abs(value)).split(".");
    const thousandths = (BigInt(whole + fraction.padEnd(4, "0").slice(0, 4)) + 5n) / 10n;
    const decimals = `.${String(thousandths % 1000n).padStart(3, "0")}`.replace(/\.?0*$/, "");
    return sign + grouped(thousandths / 1000n) + decimals;
  });
  const alphabet = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz";
  localized(String, "localeCompare", english, (text, _, other) => {
    const texts = [String(text), String(other)];
    if (texts[0] === texts[1]) return 0;
    if (/[^ -~]/.test(texts.join(""))) return undefined;
    // By letters first, and then with small letters before capitals.
    const [ours, theirs] = texts.map((each) => {
      const ranks = [...each.toLowerCase()].map((letter) => two(alphabet.indexOf(letter)));
      return `${ranks.join("")} ${each.replace(/[^A-Z]/g, "0")}`;
    });
    return ours < theirs ? -1 : 1;
  });
  localized(String, "toLocaleLowerCase", english, (text) => text.toLowerCase());
  localized(String, "toLocaleUpperCase", english, (text) => text.toUpperCase());

  const original = new Map(Object.entries(Object.getOwnPropertyDescriptors(globalThis)));
  let defined = [];
  let clipboard = null;

  // Each evaluation starts from the flow's variables: only `output` carries anything over.
  const prepare = (request) => {
    for (const name of [...defined, ...Object.keys(globalThis)]) {
      if (!original.has(name)) Reflect.deleteProperty(globalThis, name);
      else if (!Object.hasOwn(permanent, name)) Reflect.defineProperty(globalThis, name, original.get(name));
    }
    defined = Object.keys(request.variables);
    for (const [name, value] of Object.entries(request.variables)) {
      Reflect.defineProperty(globalThis, name, { value, writable: true, enumerable: true, configurable: true });
    }
    maestro.platform = request.platform;
    if (request.clipboard !== clipboard) maestro.copiedText = clipboard = request.clipboard;
  };

  return (text) => {
    const request = parse(text);
    try {
      prepare(request);
      const value = run(request.source);
      return stringify({ text: asText(value), absent: value === undefined || value === null });
    } catch (error) {
      // QuickJS throws null when it has no memory left to make an error.
      const message = error === null ? "out of memory" : asText(error);
      // The script's own top level, because a function that it calls may come from another file.
      const line = /at (?:<eval> \()?<input>:(\d+)/.exec(error?.stack)?.[1];
      return stringify({ error: message, line: Number(line ?? 0) });
    }
  };
})(new Function('"use strict"; return eval(arguments[0])'));
