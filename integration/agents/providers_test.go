//go:build linux

package agents

import (
	"fmt"
)

// provider is how to run one agent unattended.
type provider struct {
	name string
	// program is relative to this folder. It is never looked up on PATH, which may
	// have a developer's own agent.
	program string
	dialect dialect
	// configure writes the agent's settings, before Lake is installed.
	configure func(*machine)
	// invoke gives the variables, and the arguments before the prompt, with which
	// the agent uses the model at url and prints JSON.
	invoke func(url string) (env, args []string)
}

const dummyKey = "dummy-key"

var claude = provider{
	name: "claude", program: "node_modules/.bin/claude", dialect: anthropicMessages,
	configure: func(m *machine) {
		m.Write(".claude/settings.json", "{}")
	},
	invoke: func(url string) (env, args []string) {
		return []string{"ANTHROPIC_BASE_URL=" + url, "ANTHROPIC_API_KEY=" + dummyKey, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"},
			[]string{"--allowedTools", "Bash,mcp__lake-terminal", "--permission-mode", "default", "--output-format", "json", "-p"}
	},
}

var (
	codex          = codexWith("danger-full-access")
	sandboxedCodex = codexWith("workspace-write")
)

// codexConfig turns login shells off, because a system's profile may reset PATH.
const codexConfig = `model = "gpt-5.5"
model_provider = "mock"
allow_login_shell = false

[model_providers.mock]
name = "mock"
env_key = "MOCK_API_KEY"
wire_api = "responses"
`

const codexServer = `env_vars = ["GORACE"]
default_tools_approval_mode = "approve"
required = true
startup_timeout_sec = 60
`

func codexWith(sandbox string) provider {
	return provider{
		name: "codex", program: "node_modules/.bin/codex", dialect: openAIResponses,
		configure: func(m *machine) { m.Write(".codex/config.toml", codexConfig) },
		invoke: func(url string) (env, args []string) {
			return []string{"MOCK_API_KEY=" + dummyKey}, []string{
				"exec", "--json", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", "--sandbox", sandbox,
				"-c", fmt.Sprintf("model_providers.mock.base_url=%q", url+"/v1"),
			}
		},
	}
}

var gemini = provider{
	name: "gemini", program: "extra/node_modules/.bin/gemini", dialect: geminiContent,
	configure: func(m *machine) {
		m.Write(".gemini/settings.json", `{"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false}}`)
		m.Write(".gemini/trustedFolders.json", encode(map[string]string{m.project: "TRUST_FOLDER"}))
	},
	invoke: func(url string) (env, args []string) {
		return []string{"GOOGLE_GEMINI_BASE_URL=" + url, "GEMINI_API_KEY=" + dummyKey},
			[]string{"--model", "gemini-2.5-flash", "--approval-mode", "yolo", "--output-format", "json", "--prompt"}
	},
}

const openCodeConfig = `{
	"model": "mock/m",
	"provider": {"mock": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "{env:MOCK_URL}/v1", "apiKey": %q}, "models": {"m": {}}}}
}`

var openCode = provider{
	name: "opencode", program: "extra/node_modules/opencode-linux-x64/bin/opencode", dialect: openAIChat,
	configure: func(m *machine) { m.Write(".config/opencode/opencode.json", fmt.Sprintf(openCodeConfig, dummyKey)) },
	invoke: func(url string) (env, args []string) {
		return []string{
			"MOCK_URL=" + url, "npm_config_offline=true", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1",
			"OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
		}, []string{"run", "--format", "json"}
	},
}
