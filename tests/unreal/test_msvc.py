import pytest

from tests.exhaustive import usually
from tests.unreal.compiler import Target
from tests.unreal.modules import RUNTIME, module_files
from tests.unreal.msvc import SYNTAX_RULES, TEXT_RULES, syntax_faults, text_faults

EDITOR = Target("Win64", "Editor", "Development", 9)
OLD_GAME = Target("Win64", "Game", "Shipping", 4)

SYNTAX_FAULTS = [
    ("C4800", "bool A(int Count) { return Count; }"),
    ("C4800", "void Take(bool); void B(int* Item) { Take(Item); }"),
    ("C4706", "int Next(); void C(int Item) { while ((Item = Next())) Next(); }"),
    ("C4706", "bool D(bool bOne, int Item) { return bOne && (Item = Next()); }"),
    ("C4702", "auto E = [] { while (true) Next(); };"),
    ("C4702", "void F() { for (;;) Next(); }"),
    ("C4146", "unsigned G(unsigned Count) { return -Count; }"),
    ("C4805", "bool H(bool bOne, int Count) { return bOne == Count; }"),
    ("C4996", 'auto I = _wfopen(L"a", L"r");'),
    ("C4996", 'auto J = std::getenv("a");'),
    ("C3861", "auto K = usleep(1);"),
    ("C4430", "ssize_t L;"),
]
NEAR_MISSES = """
    bool M(int* Item, int Count) { if (Item) return !Count || (Item && Count); return Count ? true : bool(Item); }
    void N() { while (true) if (const int Item = Next()) return Take(Item != 0); }
"""


@pytest.mark.slow
@pytest.mark.parametrize("target", usually([EDITOR], [EDITOR, OLD_GAME]), ids=str)
def test_no_code_has_a_pattern_that_only_msvc_rejects(compiler_for, target):
    """Between them the two targets take each side of every switch."""
    compiler = compiler_for(target)
    for module in target.modules:
        assert syntax_faults(compiler, module, module.rglob("*.cpp")) == []


@pytest.mark.slow
def test_each_syntax_rule_finds_its_planted_faults_and_nothing_else(compiler_for):
    compiler = compiler_for(EDITOR)
    source = compiler.source("\n".join(["#include <unistd.h>", *(code for _, code in SYNTAX_FAULTS), NEAR_MISSES]))
    found = {tuple(fault.split(": ")[:2]) for fault in syntax_faults(compiler, RUNTIME, [source])}
    assert found == {(f"{source}:{line}", rule) for line, (rule, _) in enumerate(SYNTAX_FAULTS, 2)}
    assert {rule for _, rule in found} == {rule.partition(":")[0] for rule in SYNTAX_RULES}


def test_no_file_breaks_a_text_rule():
    assert text_faults(module_files(".h", ".cpp")) == []


def test_each_text_rule_finds_its_planted_faults(tmp_path):
    faults = ["std::mutex A;", "std::condition_variable_any B;", "#include <Windows.h>", "__int128 C;"]
    source = tmp_path / "Planted.cpp"
    source.write_text("\n".join([*faults, "std::lock_guard<Mutex> D;  // not std::mutex"]))
    found = text_faults([source])
    assert len(found) == len(faults)
    assert {fault.partition(": ")[2] for fault in found} == set(TEXT_RULES)
