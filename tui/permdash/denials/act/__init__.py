"""The act: the part of a call that most likely drew its block.

The row, the detail, the approval, the groups and every fix use this one answer.
"""

from permdash.denials.act.folding import Folded, fold
from permdash.denials.act.model import Act
from permdash.denials.act.ranking import act_of, acts_of
from permdash.denials.act.shortening import Role, roles_in, shorten

__all__ = ["Act", "Folded", "Role", "act_of", "acts_of", "fold", "roles_in", "shorten"]
