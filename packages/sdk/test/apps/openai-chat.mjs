import { runChatScenarios } from "./chat-loop.mjs";
import { dispatch } from "./shop.mjs";

await runChatScenarios(dispatch);
