// Prints each message of each file for each count, as its runtime shows it. The jobs come on standard input.
import { readFileSync } from "node:fs";
import { createCoreContext, translate } from "@intlify/core";
import i18next from "i18next";
import { IntlMessageFormat } from "intl-messageformat";

const runtimes = {
  icu: (messages, language) => (key, values) => new IntlMessageFormat(messages[key], language).format(values),
  i18next(messages, language) {
    const instance = i18next.createInstance();
    const resources = { [language]: { translation: messages } };
    instance.init({ lng: language, fallbackLng: false, initAsync: false, showSupportNotice: false, resources });
    return (key, values) => instance.t(key, { ...values, ordinal: key === "place" });
  },
  vue(messages, language) {
    const context = createCoreContext({ locale: language, messages: { [language]: messages } });
    return (key, values) => translate(context, key, values, values.count);
  },
};

const { runtime, files, keys, counts } = JSON.parse(readFileSync(0, "utf8"));
const shown = Object.entries(files).map(([language, path]) => {
  const render = runtimes[runtime](JSON.parse(readFileSync(path, "utf8")), language);
  const texts = (key) => counts.map((count) => render(key, { count, days: count, name: "Ida" }));
  return [language, Object.fromEntries(keys.map((key) => [key, texts(key)]))];
});
console.log(JSON.stringify(Object.fromEntries(shown)));
