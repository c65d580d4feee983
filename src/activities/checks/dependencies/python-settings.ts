import { devNull } from "node:os";
import { join } from "node:path";
import { parse as parseIni } from "ini";
import { parse as parseToml } from "smol-toml";
import { at, stringsOf } from "./data.ts";
import { uvIndexesIn } from "./pyproject.ts";
import { basic, type Registry, registryAt, settingsText } from "./registry.ts";

const PUBLIC_INDEX = "https://pypi.org/simple/";

const wordsOf = (text: string | undefined): string[] => text?.match(/\S+/g) ?? [];
const under = (folder: string | undefined, path: string): string[] => (folder ? [join(folder, path)] : []);
const configHome = (env: NodeJS.ProcessEnv) => env.XDG_CONFIG_HOME || env.APPDATA || under(env.HOME, ".config")[0];

/** Reads a setting as pip does: the variable, else the last file that has it. */
async function pipSettings(env: NodeJS.ProcessEnv): Promise<(key: string) => string[]> {
  const paths = [
    ...(env.XDG_CONFIG_DIRS || "/etc/xdg").split(":").flatMap((folder) => under(folder, "pip/pip.conf")),
    "/etc/pip.conf",
    ...[".pip/pip.conf", "Library/Application Support/pip/pip.conf"].flatMap((path) => under(env.HOME, path)),
    ...["pip/pip.conf", "pip/pip.ini"].flatMap((path) => under(configHome(env), path)),
    ...under(env.VIRTUAL_ENV, "pip.conf"),
    env.PIP_CONFIG_FILE,
  ];
  const texts = env.PIP_CONFIG_FILE === devNull ? [] : await Promise.all(paths.map(settingsText));
  // Python's dialect lets a value go on over indented lines, and takes a colon for an equals sign.
  const files = texts.map((text) =>
    parseIni(text.replace(/\n[ \t]+(?=\w+:\/\/)/g, " ").replace(/^([ \t]*[\w-]+)[ \t]*:/gm, "$1=")),
  );
  return (key) => {
    const written = ["global", "install"].flatMap((section) =>
      files.flatMap((file) => stringsOf(at(file, section, key) ?? at(file, section, key.replaceAll("-", "_")))),
    );
    return wordsOf(env[`PIP_${key.replaceAll("-", "_").toUpperCase()}`] || written.at(-1));
  };
}

async function uvFileIndexes(env: NodeJS.ProcessEnv): Promise<ReturnType<typeof uvIndexesIn>> {
  const text = await settingsText(env.UV_CONFIG_FILE || under(configHome(env), "uv/uv.toml")[0]);
  // With its settings broken, the user's index is unknown, and the public one must not stand in for it.
  return Promise.resolve(text)
    .then((toml) => uvIndexesIn(parseToml(toml)))
    .catch(() => [{ url: "", isDefault: true }]);
}

/** uv takes `name=address`, and then a login from variables with that name. */
function indexFrom(setting: string, env: NodeJS.ProcessEnv): Registry {
  const [, name, address = setting] = /^([\w.-]+)=(.*)/.exec(setting) ?? [];
  const prefix = `UV_INDEX_${name?.replace(/\W/g, "_").toUpperCase()}`;
  const [user = "", password = ""] = name ? [env[`${prefix}_USERNAME`], env[`${prefix}_PASSWORD`]] : [];
  return registryAt(address, user || password ? basic(`${user}:${password}`) : undefined);
}

/** The user's indexes. The extra ones come first, so that a private name found there is told to no other. */
export async function pythonIndexes(env: NodeJS.ProcessEnv): Promise<Registry[]> {
  const [pip, uv] = await Promise.all([pipSettings(env), uvFileIndexes(env)]);
  const ofUv = (wanted: boolean) => uv.filter(({ isDefault }) => isDefault === wanted).map(({ url }) => url);
  const extra = [
    ...wordsOf(env.UV_INDEX),
    ...wordsOf(env.UV_EXTRA_INDEX_URL),
    ...ofUv(false),
    ...pip("extra-index-url"),
  ];
  const uvMain = env.UV_DEFAULT_INDEX || env.UV_INDEX_URL;
  const main = [...(uvMain ? [uvMain] : ofUv(true)), ...pip("index-url")];
  return [...extra, ...(main.length > 0 ? main : [PUBLIC_INDEX])].map((setting) => indexFrom(setting, env));
}
