/** Finding the installed programs. Nothing in a workspace has a say in it. */

import { accessSync, constants, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

export const INSTALL_COMMAND = "pipx install .";

const SUFFIX = process.platform === "win32" ? ".exe" : "";

export function configuredPath(): string {
  const setting = vscode.workspace.getConfiguration("superclawd").get("serverPath", "");
  return setting.trim().replace(/^~(?=[\\/])/, () => homedir());
}

export function findServer(): string | undefined {
  const configured = configuredPath();
  return configured ? [configured].find(isProgram) : findInstalled("superclawd-ls");
}

/** The command line that was installed with the server. */
export function findCommandLine(): string | undefined {
  const server = findServer();
  const sibling = server && path.join(path.dirname(realpathSync(server)), `superclawd${SUFFIX}`);
  return sibling && isProgram(sibling) ? sibling : findInstalled("superclawd");
}

function findInstalled(name: string): string | undefined {
  // An editor started from the desktop often lacks the folder that pipx and uv install to.
  const folders = [
    ...(process.env.PATH ?? "").split(path.delimiter),
    path.join(homedir(), ".local", "bin"),
  ];
  return folders.map((folder) => path.join(folder, name + SUFFIX)).find(isProgram);
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    // A relative path would be looked up in the workspace.
    return path.isAbsolute(file) && statSync(file).isFile();
  } catch {
    return false;
  }
}
