"""Shell commands, read as the client reads them."""

from permdash.rules.shell.parsing import simple_commands
from permdash.rules.shell.script import Script, SimpleCommand
from permdash.rules.shell.wrappers import unwrapped

__all__ = ["Script", "SimpleCommand", "simple_commands", "unwrapped"]
