"""A row of the Allow, Ask or Deny list: one rule, with its use and the files that hold it."""

import time
from collections.abc import Container, Hashable, Sequence

from permdash.history.group_use import GroupUse
from permdash.phrases import age, count
from permdash.rules.anchors import review_in_place
from permdash.rules.describe import describe
from permdash.rules.grammar import Validation, review
from permdash.rules.groups import RuleGroup
from permdash.ui.editing.drafts import rule_cautions
from permdash.ui.editing.rows import EntryRow, source_fields, source_tag
from permdash.ui.widgets.markup import GAP, Line, Para, Span, field, para


class PermissionRow(EntryRow):
    __slots__ = ("_marked", "_names_project", "_path_validation", "group", "rule", "use")

    def __init__(
        self, group: RuleGroup, use: GroupUse | None, marked: Container[Hashable], *, names_project: bool
    ) -> None:
        setup, self.rule = group.copies[0]
        super().__init__(setup, self.rule.file, self.rule.keys, self.rule.item)
        self.group, self.use, self._marked, self._names_project = group, use, marked, names_project
        # Judging a /path looks at the disk, so it is done here, in the loading thread.
        self._path_validation = review_in_place(self.rule, setup.places) if "(/" in self.text else None

    @property
    def _validation(self) -> Validation:
        return self._path_validation or review(self.rule.text, self.rule.behavior)

    def lines(self) -> Sequence[Line]:
        mark = Span("✓ " if self.key in self._marked else "", "key")
        line = self.line(mark, self._flag(), ignored=self._is_ignored)
        return [Line(line.left, [*line.right[:-1], *self._use_tag(), self._place_tag()])]

    @property
    def _is_ignored(self) -> bool:
        return all(copy.rule.ignored for copy in self.group.copies)

    def _flag(self) -> str | None:
        if self._is_ignored:
            return "ignored"
        if self.rule.suspended:
            return "suspended"
        return "doubtful" if self._validation.warning else None

    def _use_tag(self) -> list[Span]:
        use = self.use
        if use and use.last_used:
            return [Span(f"{use.count:,}× {age(time.time() - use.last_used)}"), Span(" · ", "muted")]
        # A restriction that has stopped nothing is doing its job.
        if use and use.span.calls and self.rule.behavior == "allow" and not self._flag():
            return [Span("unused · ", "muted")]
        return []

    def _place_tag(self) -> Span:
        projects = self.group.projects
        if not self._names_project or not projects:
            return source_tag(self.file)
        if self.group.is_everywhere:
            widest = next(copy for copy in self.group.copies if copy.project is None)
            return Span(f"{source_tag(widest.rule.file).text} + {len(projects)}", "accent")
        if len(projects) > 1:
            return Span(f"in {len(projects)} projects", "accent")
        return Span(projects[0].name, "muted")

    def detail(self) -> list[Para]:
        rule, validation = self.rule, self._validation
        if validation.error:
            meaning = [para(f"Write {validation.suggestion}")] if validation.suggestion else []
        else:
            meaning = [para(describe(rule.text, rule.behavior, rule.file.scope))]
            meaning += rule_cautions(self.setup, rule.text, rule.behavior, validation)
        return [para(rule.text, "code"), *meaning, GAP, *self._use_fields(), *self._source_fields()]

    def _use_fields(self) -> list[Para]:
        use = self.use
        if not use or self._is_ignored:
            return []
        if not use.span.calls:
            return [field("Use", "no recorded calls", "muted")]
        history = f"{count(use.span.calls, 'call')} over {count(use.span.days, 'day')}"
        if use.last_used:
            last = age(time.time() - use.last_used)
            return [field("Use", f"decides {use.count:,} of {history}, last {last} ago")]
        if self.rule.behavior == "allow":
            return [field("Use", f"unused in {history}")]
        return [field("Use", f"met by none of {history}; it guards against what has not been tried")]

    def _source_fields(self) -> list[Para]:
        copies = self.group.copies
        if len(copies) == 1:
            return source_fields(self.setup, self.file, self.rule.ignored)
        places: dict[tuple[str, str | None], list[str]] = {}
        for copy in copies:
            owner = copy.project.name if copy.project else copy.rule.file.short_name
            places.setdefault((copy.rule.file.scope, copy.rule.ignored), []).append(owner)
        fields = []
        for (scope, ignored), owners in places.items():
            remark = f" (not in effect: {ignored})" if ignored else ""
            fields.append(field(scope.title(), ", ".join(dict.fromkeys(owners)) + remark))
        return fields
