"""Finds code that clang and GCC accept, but that MSVC rejects under Unreal's settings, or builds wrongly."""

import itertools
import re
import subprocess
from collections.abc import Iterable
from pathlib import Path

from tests.unreal.compiler import Compiler

_DEPRECATED_FUNCTIONS = """
    _wfopen _wgetenv access asctime chdir ctime fdopen fileno fopen freopen fscanf getcwd getenv gethostbyname getpid
    gmtime inet_addr inet_ntoa isatty itoa localtime mbstowcs mkdir putenv scanf setbuf sprintf sscanf strcat strcpy
    strdup strerror stricmp strncat strncpy strtok tmpfile tmpnam unlink vsprintf wcscat wcscpy wcsncpy wcstombs
    GetVersionExW WSAAddressToStringA WSASocketA
""".split()  # noqa: SIM905

# A condition, the operand of !, && or ||, and a cast may convert to bool. Nothing else may.
_IS_TESTED = """anyOf(
    hasParent(stmt(anyOf(ifStmt(), whileStmt(), doStmt(), forStmt(), explicitCastExpr()))),
    hasParent(exprWithCleanups(hasParent(stmt(anyOf(ifStmt(), whileStmt(), doStmt(), forStmt()))))),
    hasParent(conditionalOperator(hasCondition(expr(equalsBoundNode("converted"))))),
    hasParent(unaryOperator(hasOperatorName("!"))),
    hasParent(binaryOperator(hasAnyOperatorName("&&", "||"))))"""
_IS_ASSIGNMENT = 'ignoringParenImpCasts(binaryOperator(hasOperatorName("=")))'
_IS_ALWAYS_TRUE = "hasCondition(ignoringParenImpCasts(anyOf(cxxBoolLiteral(equals(true)), integerLiteral(equals(1)))))"
_IS_BOOL = "ignoringParenImpCasts(hasType(booleanType()))"
_IS_NUMBER = "ignoringParenImpCasts(expr(hasType(isInteger()), unless(hasType(booleanType()))))"

# Each is a kind of node and what narrows it, in the language of clang's AST matchers.
SYNTAX_RULES = {
    "C4800: an implicit conversion to bool. Compare with 0 or nullptr": (
        "implicitCastExpr",
        f"""expr().bind("converted"),
            anyOf(hasCastKind("CK_IntegralToBoolean"), hasCastKind("CK_PointerToBoolean"),
                  hasCastKind("CK_FloatingToBoolean")),
            unless({_IS_TESTED})""",
    ),
    "C4706: an assignment as a condition": (
        "stmt",
        f"""anyOf(mapAnyOf(ifStmt, whileStmt, doStmt, forStmt, conditionalOperator)
                      .with(hasCondition({_IS_ASSIGNMENT})),
                  binaryOperator(hasAnyOperatorName("&&", "||"), hasEitherOperand({_IS_ASSIGNMENT})))""",
    ),
    "C4702: a loop with no way out, which makes its caller's code unreachable": (
        "stmt",
        f"""anyOf(whileStmt({_IS_ALWAYS_TRUE}), doStmt({_IS_ALWAYS_TRUE}), forStmt(unless(hasCondition(expr())))),
            unless(hasDescendant(stmt(anyOf(returnStmt(), breakStmt()))))""",
    ),
    "C4146: the negative of an unsigned number": (
        "unaryOperator",
        'hasOperatorName("-"), hasType(isUnsignedInteger())',
    ),
    "C4805: a bool mixed with a number": (
        "binaryOperator",
        f'hasAnyOperatorName("==", "!=", "&", "|", "^", "&=", "|=", "^="), hasOperands({_IS_BOOL}, {_IS_NUMBER})',
    ),
    "C4996: a function that Microsoft has deprecated": (
        "declRefExpr",
        "to(functionDecl(hasAnyName({})))".format(", ".join(f'"::{name}"' for name in _DEPRECATED_FUNCTIONS)),
    ),
    "C3861: a function that MinGW has and MSVC has not": (
        "declRefExpr",
        'to(functionDecl(isExpansionInFileMatching("/(unistd|pthread|dirent|strings|sys/time)[.]h$")))',
    ),
    "C4430: a type that MinGW has and MSVC has not": (
        "typeLoc",
        'loc(typedefType(hasDeclaration(namedDecl(hasAnyName("::ssize_t", "::pid_t", "::mode_t", "::useconds_t")))))',
    ),
}

# These hold on every platform, so that shared code cannot break them.
TEXT_RULES = {
    "This crashes on an msvcp140.dll older than the compiler. Use Core/Platform/Mutex.h": (
        r"\bstd::(\w*(?<!shared_)mutex|condition_variable\w*|\w*future|promise|async|packaged_task)\b"
    ),
    "Only Core/Platform/Win32.h may include Windows' headers, in the engine's brackets": (
        r"#include <(?i:win\w+|ws2\w+|bcrypt|shlobj|shellapi|psapi|tlhelp32|iphlpapi|aclapi|sddl)\.h>"
    ),
    "MSVC has no such extension": r"\b(__attribute__|__builtin_\w+|__int128|__PRETTY_FUNCTION__)\b",
}
_IMPLEMENTS_THE_RULES = ("Mutex.h", "Win32.h")


def syntax_faults(compiler: Compiler, module: Path, sources: Iterable[Path]) -> list[str]:
    """Each as `file:line: rule`. Only code that is compiled for the compiler's target is seen."""
    queries = "set output diag\nset bind-root false\n" + "".join(
        f'match {node}(unless(isExpansionInSystemHeader()), {_on_one_line(narrowing)}).bind("{rule}")\n'
        for rule, (node, narrowing) in SYNTAX_RULES.items()
    )
    script = compiler.source(queries, "Rules.query")
    faults = set()
    for _, neighbours in itertools.groupby(sorted(sources), lambda each: each.parent):
        source = compiler.joined(neighbours)  # Most of a query's time goes on the standard library.
        command = ["clang-query-16", "-f", script, source, "--", *compiler.options_for(module), "-w"]
        queried = subprocess.run(command, capture_output=True, encoding="utf-8")
        # A rule that cannot be parsed, or a file that does not compile, would otherwise find nothing.
        counts = re.findall(r"^\d+ match(?:es)?\.$", queried.stdout, re.MULTILINE)
        assert len(counts) == len(SYNTAX_RULES), queried.stdout + queried.stderr
        assert not queried.stderr, queried.stderr
        found = re.findall(r'^(.*:\d+):\d+: note: "(C\d+: .*)" binds here', queried.stdout, re.MULTILINE)
        faults |= {f"{place}: {rule}" for place, rule in found}
    return sorted(faults)


def _on_one_line(matcher: str) -> str:
    return re.sub(r"\n *", "", matcher)


def text_faults(files: Iterable[Path]) -> list[str]:
    return [
        f"{file}:{number}: {rule}"
        for file in files
        if file.name not in _IMPLEMENTS_THE_RULES
        for number, line in enumerate(file.read_text("utf-8").splitlines(), 1)
        for rule, pattern in TEXT_RULES.items()
        if re.search(pattern, line.partition("//")[0])
    ]
