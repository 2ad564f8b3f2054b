import { ANTHROPIC } from "./anthropic.ts";
import { BEDROCK } from "./bedrock.ts";
import { CHAT } from "./chat.ts";
import { GEMINI } from "./gemini.ts";
import { OLLAMA } from "./ollama.ts";
import { RESPONSES } from "./responses.ts";

export const EXCHANGES = { ...RESPONSES, ...ANTHROPIC, ...GEMINI, ...CHAT, ...BEDROCK, ...OLLAMA };
