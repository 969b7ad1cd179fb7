import ast
from pathlib import Path

import chaid

PACKAGE = Path(chaid.__file__).parent
# Each part may import, at the top of a module, only the parts before it.
ORDER = """
    errors limits notes writing compiled reading examples encoding settings counting statistics tree growing views
    diagram export engines sources association scoring study reports estimators cli __main__
""".split()  # noqa: SIM905


def test_imports_flow_one_way():
    backward = []
    for path in PACKAGE.rglob("*.py"):
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for statement in ast.parse(path.read_text("utf-8")).body:
            if isinstance(statement, ast.ImportFrom) and statement.module.startswith("chaid."):
                imported = statement.module.split(".")[1]
                if ORDER.index(imported) > ORDER.index(part):
                    backward.append(f"{path.relative_to(PACKAGE)} imports {imported}")
    assert backward == []
