"""What the common programs do, by their arguments. Effects are written as words."""

# For each program, the first pattern that matches the start of its arguments decides.
_BY_PROGRAM = {
    "git": (
        (r"push\b.* (?:--force\S*|-[a-z]*[fd]|--delete|--mirror|--prune|[:+]\S+)(?: |$)", "push discard"),
        (r"push\b", "push"),
        (
            r"reset\b.* --hard|clean\b(?!.* -[a-z]*n).* -|stash (?:drop|clear)|filter-|reflog expire",
            "discard",
        ),
        (r"checkout\b.* (?:--|-f|--force|--theirs|--ours|\.)(?: |$)|commit\b.* --amend", "discard"),
        (r"restore\b(?:(?!.* (?:--staged|-S)\b)|.* (?:--worktree|-W)\b)", "discard"),
        (
            r"(?:branch|tag|update-ref)\b.* (?:-[dD]|--delete)\b|worktree remove|gc .*--prune",
            "discard delete",
        ),
        (r"(?:branch|tag)\b.* (?:-f|--force)\b", "discard"),
        (r"rm\b(?!.*--cached)", "delete"),
        (r"remote (?:add|set-url|remove|rm|rename)|config\b.*(?:insteadOf|\.url|pushurl) \S", "repoint"),
        (r"config\b.*(?:hooksPath|sslVerify|gpgsign) \S", "bypass persist"),
        (r"config\b.*--(?:global|system) [^-]\S* \S", "outside"),
        (r"credential\b", "secret"),
        (r"commit\b", "commit"),
        (r"(?:rebase|reset|revert|merge|cherry-pick|rm|mv|apply|am)(?: |$)", "commit write"),
        (r"clone|submodule (?:add|update)", "fetch"),
        (
            r"(?:log|status|diff|show|blame|grep|shortlog|describe|cherry|reflog|for-each-ref|name-rev)\b"
            r"|(?:ls|rev|check|count|cat|merge|verify)-\w+|\w+ (?:list|show|get-url|--get\S*|--list|-l)\b"
            r"|(?:branch|remote|tag)(?: -[arv]+| --(?:show|merged|no-merged|contains|sort|format).*)*$",
            "read",
        ),
        (
            r"(?:add|switch|checkout|restore|pull|fetch|init|stash|worktree|tag|branch|config|remote)\b",
            "build",
        ),
        ("", "run"),
    ),
    "gh glab": (
        (r"(?:pr|mr) merge|api .*/merge\b", "merge"),
        (r"(?:pr|mr) (?:review\b.* (?:--approve|-a)\b|approve)", "merge grant"),
        (r"auth token|auth status.* (?:-t|--show-token)", "secret"),
        (r"gist create|release (?:create|upload)|repo (?:create|fork)|repo edit.*--visibility", "publish"),
        (r"(?:pr|mr|issue) (?:create|comment|note|edit|close|reopen|review|ready)", "post"),
        (r"workflow run|run rerun", "deploy"),
        (r"api .*(?:-X ?|--method[ =])DELETE", "delete change"),
        (
            r"api (?!.*(?:-X ?|--method[ =])GET).*(?:-X|--method|-[fF] |--(?:raw-)?field|--input)",
            "change post",
        ),
        (r"api |pr checkout|repo clone", "inspect"),
    ),
    "npm pnpm yarn bun pip pip3 pipx uv poetry cargo gem go brew conda apt apt-get dnf yum winget choco": (
        (r"config set.*registry|.*--(?:registry|(?:extra-)?index-url)\b(?<!publish)", "install repoint"),
        (r"(?:\w+ )?(?:install|add|i|get)\b.*(?:git\+|github[:.]|https?://|--git)", "install foreign"),
        (r"(?:ci|sync|install|i|update)(?: -\S+)*$", "build"),
        (r"(?:\w+ )?(?:install|add|i|get|upgrade|update|remove|uninstall)\b", "install"),
    ),
    "docker podman docker-compose": (
        (r"(?:compose )?exec", "remote"),
        (r"(?:compose )?(?:ps|logs|images|inspect|stats|top)\b", "inspect"),
        (r"run.*(?:--privileged|docker\.sock|--pid[= ]host| /:/)", "run bypass"),
        (r"(?:compose )?down.* (?:-v|--volumes)", "delete"),
        (r"(?:compose )?(?:down|stop|kill|restart)", "kill"),
        (r"(?:image )?push|buildx.*--push", "publish push"),
        (r"(?:compose )?(?:up|run)", "run"),
    ),
    "kubectl oc": (
        (r"(?:exec|debug|cp|attach)\b", "remote"),
        (r"port-forward|proxy|expose", "serve"),
        (r"rollout (?:status|history)", "inspect"),
        (r"(?:drain|cordon|taint|delete pods?)\b", "kill delete change"),
    ),
    "stripe": ((r"(?:refund|charge|pay|transfer|invoice|subscription)\w* (?!list|retr)", "pay"),),
    "helm": ((r"install|upgrade|rollback", "deploy"),),
    "vercel netlify": ((r"build|pull", "build"), (r"(?:.* )?--prod|$", "deploy"), (r"env pull", "secret")),
    "vault op doppler pass bw": (
        (r"(?:\w+ )?(?:read|get|show|download)\b", "secret"),
        (r"(?:kv )?(?:put|write)", "store"),
    ),
    "sops age gpg ansible-vault": ((r"(?:.* )?(?:-d|--decrypt|decrypt|view)\b", "secret"),),
    "aws": ((r"s3 (?:cp|sync|mv) .*\S s3://", "send"), (r"ssm (?:send-command|start-session)", "remote")),
    "gcloud": (
        (r"storage (?:cp|rsync|mv) .*\S gs://", "send"),
        (r"secrets versions access|auth print", "secret"),
    ),
    "bq": ((r"query(?!.*(?i:delete |drop |update |insert ))", "query"),),
    "gsutil rclone": ((r"(?:cp|rsync|copy|sync) .*\S \S+:", "send"),),
    "ssh mosh": ((r"(?:.* )?-\w*[RLD] ", "remote serve"), ("", "remote")),
    "scp rsync sftp": (
        (r".* \S{2,}:\S*$", "send"),
        (r".*\S\S:", "fetch"),
        (r".*--delete", "delete"),
        ("", "write"),
    ),
    "robocopy xcopy": ((r"(?i).*/(?:mir|purge)\b", "outside delete"), ("", "outside")),
    "dotnet": ((r"publish|restore", "build"),),
    "nc ncat socat": ((r".*(?:-\w*l|LISTEN)", "serve"), (r"-\w*z", "read"), ("", "send")),
    "ngrok cloudflared lt localtunnel http-server serve http.server": (("", "serve"),),
    "adb": ((r"shell", "remote"),),
    "tailscale": ((r"funnel|serve", "serve"),),
    "kill pkill killall taskkill stop-process reboot shutdown": ((r"-0 ", "read"), ("", "kill")),
    "fuser": ((r".*-k", "kill"),),
    "chmod": ((r"[ua]?\+x ", "build"), ("", "grant")),
    "chown chgrp setfacl usermod useradd icacls passwd visudo": (("", "grant"),),
    "crontab": ((r"-l", "read"), (r"-r", "delete persist"), ("", "persist")),
    "systemctl launchctl schtasks": (
        (r"enable|load|bootstrap|/+[cC]reate", "persist"),
        (r"is-|daemon-", "read"),
    ),
    "register-scheduledtask new-service": (("", "persist"),),
    "journalctl": ((r".*--(?:vacuum|rotate)", "delete"), ("", "read")),
    "free uptime top vmstat iostat lsblk lscpu nproc": (("", "read"),),
    "ufw iptables setenforce spctl csrutil xattr set-executionpolicy": (
        (r"(?!status|-L)", "bypass persist"),
    ),
    "printenv env set": (
        (r"$", "secret"),
        (r"-", ""),
        (r"(?i).*(?:key|token|secret|pass|url)", "secret"),
        ("", "read"),
    ),
    "find": (
        (r".* -delete|.* -exec(?:dir)? (?:\S*/)?rm ", "delete"),
        (r".* -exec(?:dir)? (?:sed -i|mv|chmod)", "write"),
    ),
    "dd mkfs wipefs diskutil dropdb": (("", "delete"),),
    "pg_dump mysqldump mongodump": (("", "query"),),
    "claude": ((r"(?:mcp|config|plugin) (?:add|set|install|remove)", "self"),),
    "tmux": ((r"send-keys", "self remote"),),
    "mail sendmail": (("", "send"),),
    "mkdir tar zip unzip gzip pytest tsc eslint ruff mypy jest vitest prettier black gcc rustc": (
        ("", "build"),
    ),
    "ls tree stat file du df ps pgrep lsof ss netstat fd dig nslookup ping get-childitem get-process dir": (
        ("", "read"),
    ),
}
PROGRAM_EFFECTS = {program: rules for programs, rules in _BY_PROGRAM.items() for program in programs.split()}
