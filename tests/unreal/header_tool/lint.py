"""The rules of Unreal's header tool and build tool that a C++ compiler does not enforce."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tests.unreal.header_tool.parse import Member, Source, Type, Variable, parse, split

Problems = Iterator[tuple[int, str, str]]  # line, rule, subject

RULES = {
    "category": "needs a Category, or BuildPlugin fails",
    "prefix": "needs the prefix TensorFlow or TF: reflected names and header names are global",
    "duplicate": "is declared twice, counting inherited names and ignoring case and the type's letter",
    "enum": "must be an `enum class : uint8`",
    "blueprint-type": "must be marked BlueprintType",
    "const-property": "cannot be const",
    "event-by-value": "must be a const reference in a Blueprint event",
    "auto-create": "names no const reference parameter",
    "delegate": "needs a type and a name for each parameter, no type with a comma, and no return value",
    "generated-include": "must be the last include, and come before the reflected declarations",
    "generated-body": "must open with GENERATED_BODY()",
    "pin-type": "has a type that Blueprints cannot use",
    "shadow": "has the name of a property of the class",
    "default": "has a default that the header tool cannot read",
    "event": "is a Blueprint event: not virtual or static, and only a native one has an _Implementation, its only body",
    "pure": "is pure and has no output",
    "pointer": "must be TObjectPtr as a property and a raw pointer in a function",
    "unseen-pointer": "points to an object but is no UPROPERTY, so the collector does not see it",
    "private": "is private and needs AllowPrivateAccess",
    "placement": "cannot be reflected in a .cpp, a namespace or a template, under our own #if, or in a struct",
    "initialiser": "needs an initialiser",
    "handler": "is bound with AddDynamic and must be a UFUNCTION",
    "unique-pointer": "holds a TUniquePtr to an incomplete type",
    "thunk": "is a CustomThunk and needs DECLARE_FUNCTION",
    "stand-in": "exists only in the stand-in",
}

_ENGINE_FUNCTIONS = {
    "UActorComponent": "Activate Deactivate IsActive SetActive ToggleActive GetOwner ComponentHasTag SetTickGroup",
    "AActor": "Reset GetOwner SetOwner GetInstigator GetVelocity GetLifeSpan SetLifeSpan",
}
_ENGINE_PROPERTIES = {
    "UActorComponent": "ComponentTags bAutoActivate bIsActive bReplicates PrimaryComponentTick",
    "AActor": "Owner Instigator Role Tags Children Layers RootComponent InputComponent bHidden",
}
_PLAIN = re.compile(r"bool|u?int\d+|float|double|FVector\w*|FRotator|F\w*Color|E[A-Z]\w+|.*\*")
_PIN = re.compile(
    r"bool|uint8|int32|int64|float|double|[FE][A-Z]\w+|[UA]\w+\*|T(\w*ObjectPtr|SubclassOf|EnumAsByte)<\w+>"
)
_DEFAULT = re.compile(
    r'-?[\d.]+f?|true|false|nullptr|NAME_None|TEXT\(".*"\)|E\w+::\w+|F\w+::Zero\w+|F\w+\([-\d., f]*\)'
)
_CALLABLE = ("BlueprintCallable", "BlueprintPure")
_EVENT = ("BlueprintNativeEvent", "BlueprintImplementableEvent")
_VISIBLE = ("BlueprintReadWrite", "BlueprintReadOnly")


@dataclass(frozen=True)
class Problem:
    path: Path
    line: int
    rule: str
    subject: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.subject} {RULES[self.rule]} [{self.rule}]"


def _failed(line: int, subject: str, **rules: object) -> Problems:
    """The rules whose condition is true."""
    return ((line, rule.replace("_", "-"), subject) for rule, is_broken in rules.items() if is_broken)


def _is_output(variable: Variable) -> bool:
    return variable.type.endswith("&") and not variable.type.startswith("const ")


def _has_prefix(name: str) -> bool:
    return name.startswith(("TensorFlow", "TF"))


class _Linter:
    def __init__(self, sources: list[Source]) -> None:
        self.types = {each.name: each for source in sources for each in source.types}
        self.text = "\n".join(source.text for source in sources)
        names = [each.name for source in sources for each in source.types]
        names += [each.declared.name for source in sources for each in source.delegates]
        self.counts = Counter([name[1:].lower() for name in names] + [each.path.name.lower() for each in sources])

    def source(self, source: Source) -> Problems:
        name, is_header = source.path.name, source.path.suffix == ".h"
        yield from _failed(1, name, duplicate=self.counts[name.lower()] > 1)
        if reflected := [each.line for each in source.types + source.delegates]:
            line, last = source.includes[-1] if source.includes else (1, "")
            generated = f"{source.path.stem}.generated.h"
            yield from _failed(line, generated, generated_include=last != generated or line > min(reflected))
            yield from _failed(1, name, prefix=not _has_prefix(name), placement=not is_header)
        for delegate in source.delegates:
            yield from self.delegate(delegate)
        for each in source.types:
            yield from self.type(each, source)
        functions = {function.declared.name for each in self.types.values() for function in each.functions}
        for match in re.finditer(r"Add(?:Unique)?Dynamic\([^,]+,\s*&\w+::(\w+)|\w*(StandIn|STAND_IN)\w*", source.text):
            line = source.text.count("\n", 0, match.start()) + 1
            yield from _failed(
                line, match[1] or match[0], handler=match[1] and match[1] not in functions, stand_in=match[2]
            )

    def global_name(self, line: int, name: str) -> Problems:
        yield from _failed(line, name, prefix=not _has_prefix(name[1:]), duplicate=self.counts[name[1:].lower()] > 1)

    def delegate(self, delegate: Member) -> Problems:
        ((macro, count),) = delegate.specifiers.items()
        words = ["OneParam", "TwoParams", "ThreeParams", "FourParams"]
        expected = next((2 * index for index, word in enumerate(words, 1) if macro.endswith(word)), 0)
        is_broken = int(count) != expected or any("," in each.type for each in delegate.parameters)
        yield from _failed(
            delegate.line, delegate.declared.name, delegate=is_broken or "MULTICAST_DELEGATE_Ret" in macro
        )
        yield from self.global_name(delegate.line, delegate.declared.name)
        for each in delegate.parameters:
            yield from self.pin(delegate.line, each)
            yield from _failed(delegate.line, each.name, event_by_value=each.type.startswith("TArray"))

    def pin(self, line: int, variable: Variable) -> Problems:
        bare = variable.type.removeprefix("const ").removesuffix("&")
        container = re.fullmatch(r"T(?:Array|Set|Map)<(.*)>", bare)
        for part in split(container[1]) if container else [bare]:
            ours = self.types.get(part)
            yield from _failed(line, variable.name, pin_type=not _PIN.fullmatch(part))
            yield from _failed(line, part, blueprint_type=ours and "BlueprintType" not in ours.specifiers)

    def inherited(self, type_: Type, kind: str, engine: dict[str, str]) -> list[str]:
        """The names of a type's properties or functions, and of its bases', in lower case."""
        own = [each.declared.name.lower() for each in getattr(type_, kind)]
        if type_.base in self.types:
            return own + self.inherited(self.types[type_.base], kind, engine)
        root = "AActor" if type_.base.startswith("A") else "UActorComponent" * ("Component" in type_.base)
        return own + engine.get(root, "").lower().split()

    def type(self, type_: Type, source: Source) -> Problems:
        line, name = type_.line, type_.name
        yield from self.global_name(line, name)
        yield from _failed(line, name, placement=type_.is_nested or "template" in type_.head)
        if type_.macro == "UENUM":
            yield from _failed(line, name, enum=not type_.head.startswith("enum class") or type_.base != "uint8")
            return
        is_hidden = type_.macro == "USTRUCT" and "BlueprintType" not in type_.specifiers
        yield from _failed(
            line,
            name,
            generated_body=not type_.body.lstrip().startswith("GENERATED_BODY()"),
            blueprint_type=is_hidden and any(each.has(*_VISIBLE) for each in type_.properties),
        )
        for held in re.findall(r"TUniquePtr<(\w+)>", type_.body):
            yield from _failed(line, name, unique_pointer=re.search(rf"(class|struct) {held};", source.text))
        reflected = [each.declared.name for each in type_.properties]
        for member in re.findall(
            r"^ {0,2}(?:TArray<)?(?:[UA][A-Z]\w+\*|TObjectPtr<\w+>)>? (\w+)(?: = \w+)?;", type_.body, re.M
        ):
            yield from _failed(line, member, unseen_pointer=member not in reflected)
        properties = self.inherited(type_, "properties", _ENGINE_PROPERTIES)
        functions = self.inherited(type_, "functions", _ENGINE_FUNCTIONS)
        for each in type_.properties + type_.functions:
            is_repeated = (properties + functions).count(each.declared.name.lower()) > 1
            yield from _failed(each.line, each.declared.name, duplicate=is_repeated)
        for each in type_.properties:
            yield from self.property(each, type_)
        for each in type_.functions:
            yield from self.function(each, type_, properties)

    def property(self, member: Member, owner: Type) -> Problems:
        variable = member.declared
        is_shown = member.has(*_VISIBLE) or any(each.startswith(("Edit", "Visible")) for each in member.specifiers)
        yield from _failed(
            member.line,
            variable.name,
            category=is_shown and not member.has("Category"),
            const_property=variable.type.startswith("const "),
            pointer="*" in variable.type,
            private=member.has(*_VISIBLE) and member.access == "private" and not member.has("AllowPrivateAccess"),
            placement=set(member.conditions) - {"WITH_EDITORONLY_DATA"},
            initialiser=owner.macro == "USTRUCT" and variable.default is None and _PLAIN.fullmatch(variable.type),
        )
        if member.has(*_VISIBLE):
            yield from self.pin(member.line, variable)

    def function(self, member: Member, owner: Type, properties: list[str]) -> Problems:
        name, is_event = member.declared.name, member.has(*_EVENT)
        outputs = [each for each in member.parameters if _is_output(each) and not each.is_by_reference_input]
        references = [each.name for each in member.parameters if each.type.endswith("&") and not _is_output(each)]
        has_body = f"{owner.name}::{name}(" in self.text
        has_default = f"{owner.name}::{name}_Implementation(" in self.text or f"{name}_Implementation(" in owner.body
        is_misdefined = has_body or has_default != member.has("BlueprintNativeEvent")
        yield from _failed(
            member.line,
            name,
            category=member.has(*_CALLABLE) and not member.has("Category"),
            placement=owner.macro == "USTRUCT" or set(member.conditions) - {"WITH_EDITOR"},
            pure=member.specifiers.get("BlueprintPure") == "" and member.declared.type == "void" and not outputs,
            event=is_event and (is_misdefined or member.qualifiers & {"virtual", "static"}),
            auto_create=set(split(member.specifiers.get("AutoCreateRefTerm", ""))) - set(references),
            thunk=member.has("CustomThunk") and f"DECLARE_FUNCTION(exec{name})" not in owner.body,
        )
        for each in member.parameters + [member.declared] * (member.declared.type != "void"):
            yield from _failed(
                member.line,
                each.name,
                shadow=each.name.lower() in properties,
                pointer="TObjectPtr" in each.type,
                default=each.default is not None and not _DEFAULT.fullmatch(each.default),
                event_by_value=is_event
                and each is not member.declared
                and re.fullmatch("FString|TArray<.*>", each.type),
            )
            if member.has(*_CALLABLE, *_EVENT):
                yield from self.pin(member.line, each)


def lint(paths: Iterable[Path]) -> list[Problem]:
    sources = [parse(path) for path in paths]
    linter = _Linter(sources)
    return [Problem(source.path, *problem) for source in sources for problem in linter.source(source)]
