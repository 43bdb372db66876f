// The entry point of a prebuilt extension, for JupyterLab 4 and Notebook 7.
//
// The application loads this script, hands `init` its table of shared libraries, and asks `get` for
// the plugins. That is all of module federation that we need, so there is no build step.
// Browsers keep these files for a year: after changing one, raise `version` in ../package.json.

(() => {
  const here = new URL(document.currentScript.src);
  const beside = (name) => new URL(name + here.search, here).href;
  let shared;

  async function library(name) {
    const versions = Object.values(shared[name]);
    const factory = await (versions.find((version) => version.loaded) ?? versions[0]).get();
    return factory();
  }

  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB.shaderlab = {
    init(scope) {
      shared = scope;
    },
    async get() {
      const [words, editor, mistakes, stills] = await Promise.all([
        fetch(beside("words.json")).then((response) => response.json()),
        ...["editor.js", "mistakes.js", "stills.js"].map((name) => import(beside(name))),
      ]);
      const plugins = await Promise.all([
        editor.createPlugin(library, words, mistakes.underlining),
        stills.createPlugin(library),
      ]);
      return () => ({ __esModule: true, default: plugins });
    },
  };
})();
