const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const server = { command: workspace.getConfiguration("skilllog").get("path"), args: ["lsp"] };
  // By file name, since other extensions give SKILL.md and agents' files languages of their own.
  const documentSelector = [{ scheme: "file", pattern: "**/*.{skl,md,json,yaml,yml}" }];
  client = new LanguageClient("skilllog", "skilllog", server, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();
