"""The act: the part of a call that most likely drew its block.

The row, the detail, the approval, the groups and every fix use this one answer.
"""
