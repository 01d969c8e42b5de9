/** The one language server of this window. */

import * as vscode from "vscode";
import { LanguageClient, RevealOutputChannelOn, State } from "vscode-languageclient/node";
import { configuredPath, findServer, INSTALL_COMMAND } from "./program";
import type { Outcome, Requests } from "./protocol";
import { SERVED } from "./schemes";
import { attempt, inert, messageOf, setContext } from "./ui";

const SURFACES = ["hover", "codeLens", "diagnostics", "codeActions"];

export class Server {
  readonly log = vscode.window.createOutputChannel("Superclawd", { log: true });
  state: "starting" | "running" | "missing" | "stopped" = "starting";

  private readonly changed = new vscode.EventEmitter<void>();
  private readonly redrawn = new vscode.EventEmitter<vscode.Uri>();
  private readonly reported = new vscode.EventEmitter<{ uri: string; outcome: Outcome }>();
  private readonly takenOver = new Map<string, (argument: never) => unknown>();
  private readonly staleCounts = new Map<string, number>();
  private client: LanguageClient | undefined;
  private started: Promise<void> = Promise.resolve();

  /** The store or the server's state has changed. */
  readonly onDidChange = this.changed.event;
  /** What one file shows has changed. */
  readonly onDidRedraw = this.redrawn.event;
  /** The server has an outcome to show that no request is waiting for. */
  readonly onDidReport = this.reported.event;

  /** Does one of the server's own commands here, where there is a user interface for it. */
  takeOver(name: string, work: (argument: never) => unknown): void {
    this.takenOver.set(`superclawd.${name}`, work);
  }

  /** Asks on behalf of the person at the keyboard. */
  async ask<Name extends keyof Requests>(
    name: Name,
    params: Requests[Name][0] & { uri: string | undefined },
  ): Promise<Requests[Name][1]> {
    await this.started;
    if (!this.client || this.client.state === State.Stopped) {
      throw new Error(
        this.state === "missing"
          ? missingMessage()
          : "the server has stopped. Run “Superclawd: Restart the Server”.",
      );
    }
    return this.client.sendRequest(`superclawd/${name}`, { ...params, origin: "human" });
  }

  /** Restarts never overlap: each waits for the one before. */
  restart(): Promise<void> {
    this.started = this.started.then(() => this.stop()).then(() => this.start());
    return this.started;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error) => this.log.warn(messageOf(error)));
  }

  async sendSettings(): Promise<void> {
    if (this.client?.isRunning()) {
      const settings = surfaceSettings();
      await this.client.sendNotification("workspace/didChangeConfiguration", { settings });
    }
  }

  private async start(): Promise<void> {
    const program = findServer();
    this.enter(program ? "starting" : "missing");
    if (!program) {
      void offerHelp();
      return;
    }
    this.log.info(`Starting ${program}`);
    const client = this.createClient(program);
    this.client = client;
    client.onNotification("superclawd/changed", () => this.changed.fire());
    client.onNotification("superclawd/outcome", (news) => this.reported.fire(news));
    client.onDidChangeState(({ newState }) => {
      if (client === this.client) {
        const isStarting = newState === State.Starting;
        this.enter(newState === State.Running ? "running" : isStarting ? "starting" : "stopped");
      }
    });
    // The client tells the user why, and it starts the server again after a crash.
    await client.start().catch(() => this.enter("stopped"));
  }

  private createClient(program: string): LanguageClient {
    return new LanguageClient(
      "superclawd",
      "Superclawd",
      { command: program },
      {
        documentSelector: SERVED,
        initializationOptions: () => ({
          notifyChanges: true,
          showsOutcomes: true,
          ...surfaceSettings(),
        }),
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        middleware: {
          executeCommand: (name, args, next) => {
            const ours = this.takenOver.get(name);
            return ours ? attempt(() => ours(args[0] as never)) : next(name, args);
          },
          provideCodeLenses: async (document, token, next) => {
            const lenses = await next(document, token);
            for (const { command } of lenses ?? []) {
              if (command) {
                command.title = inert(command.title);
              }
            }
            return lenses;
          },
          // The server publishes diagnostics whenever what a file shows has changed.
          handleDiagnostics: (uri, diagnostics, next) => {
            next(uri, diagnostics);
            this.redrawn.fire(uri);
            this.noteStale(uri, diagnostics);
          },
        },
      },
    );
  }

  /** Code that changes under a memory is no change to the store, so the server is silent on it. */
  private noteStale(uri: vscode.Uri, diagnostics: vscode.Diagnostic[]): void {
    const stale = diagnostics.filter(
      ({ severity, code }) => severity === vscode.DiagnosticSeverity.Warning && code !== "guard",
    );
    if (stale.length !== (this.staleCounts.get(`${uri}`) ?? 0)) {
      this.staleCounts.set(`${uri}`, stale.length);
      this.changed.fire();
    }
  }

  private enter(state: Server["state"]): void {
    this.state = state;
    setContext("missing", state === "missing");
    this.changed.fire();
  }
}

function surfaceSettings(): Record<string, unknown> {
  const settings = vscode.workspace.getConfiguration("superclawd");
  return Object.fromEntries(SURFACES.map((name) => [name, settings.get(name)]));
}

function missingMessage(): string {
  const configured = inert(configuredPath());
  const cause = configured
    ? `superclawd.serverPath is not the absolute path of a program: ${configured}.`
    : "superclawd-ls was not found.";
  return `${cause} To install it, run “${INSTALL_COMMAND}” in a checkout of superclawd-ls.`;
}

async function offerHelp(): Promise<void> {
  const choice = await vscode.window.showWarningMessage(missingMessage(), "Try Again", "Set Path");
  if (choice) {
    const name = choice === "Try Again" ? "restart" : "settings";
    await vscode.commands.executeCommand(`superclawd.ui.${name}`);
  }
}
