"""The intermediate form: all that the evaluator knows of a file. Spans are those of the run."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple, TypeAlias

from pipelint.flow.limits import LONGEST_CASCADE
from pipelint.flow.values import NOWHERE, Value
from pipelint.model import HOLE, Context, Span, Unknown
from pipelint.text.rows import Display
from pipelint.text.views import Excerpt, View


class Effect(Enum):
    """What an operation does with the text that it is given."""

    KEEPS = auto()  # it goes into the result, where it can still be changed
    LISTS = auto()  # likewise, and the result is a list
    SELECTS = auto()  # the result depends on where an item stands
    READS = auto()  # the result would change with the text, in a way that no edit can undo
    COMPARES = auto()  # likewise, and either side may be the version of LLVM


class Operation(NamedTuple):
    """A pure function of values. It gives `NotImplemented` for those that it cannot work on."""

    function: Callable[..., Value]
    effect: Effect = Effect.KEEPS
    width: int = 0  # how many items its list has, where that is always the same
    suffices: Callable[[Value], bool] | None = None  # whether this first operand leaves the others unused


class Literal(NamedTuple):
    value: Value


class Name(NamedTuple):
    name: str
    span: Span
    unset: Expr | None = None  # its value where nothing sets it; by default, unknown


class Computed(NamedTuple):
    """A variable whose name is itself a value: `${${name}}`."""

    name: Expr
    span: Span
    form: str = "{}"
    pattern: str = HOLE  # the name, with a hole for each part that is computed
    through: str = ""  # the one variable whose value is the whole name


class Positional(NamedTuple):
    """An argument of a script's function, or with `rest` the list of those from there on."""

    position: int
    span: Span
    rest: bool = False


class Attribute(NamedTuple):
    owner: Expr
    name: str
    span: Span


class Apply(NamedTuple):
    """Concatenating, listing, indexing, joining, splitting and comparing are all operations."""

    operation: Operation
    arguments: Sequence[Expr]
    span: Span
    spelled: Excerpt | None = None  # text of its own that goes into the result
    names_tool: bool = False  # the operation itself says which tool its launch is for


class Choice(NamedTuple):
    """An arm that is None is the value of the condition, as in Python's `and` and `or`."""

    condition: Expr
    then: Expr | None
    otherwise: Expr | None


class Opaque(NamedTuple):
    """A value that is not followed, and the values that go into it."""

    unknown: Unknown
    uses: Sequence[Expr] = ()


class Each(NamedTuple):
    """A list made of another, item by item."""

    target: Target
    items: Expr
    element: Expr
    condition: Expr | None
    span: Span


class Late(NamedTuple):
    """A value that is worked out anew wherever its variable is read, as Make's `=` gives."""

    value: Expr
    source: str


class Call(NamedTuple):
    callee: Expr
    arguments: Sequence[Expr]
    span: Span
    keywords: Sequence[tuple[str, Expr]] = ()
    spread: Sequence[int] = ()  # the arguments that stand for several
    row: Display | None = None
    outside: Operation | None = None  # the launches that it may be, if the function is not the project's
    builtin: Expr | None = None  # what it means unless it is a method of an object of the project


class Sketch(NamedTuple):
    """The words of a command. Most commands start nothing of note, and then only read these variables."""

    lower: Callable[[], Expr]
    spelled: Excerpt
    variables: Sequence[Expr]


class Run(NamedTuple):
    """Starts the launches that `command` gives, or calls the script's function that `head` names."""

    command: Expr | Sketch
    span: Span
    head: str = ""
    context: Context = Context()
    result: Unknown | None = None  # what it prints, and whether it succeeds; None if it prints nothing
    launches: Operation | None = None  # where `command` gives words, what they start


class Watched(NamedTuple):
    """What an observer may follow itself, such as a call of LLVM's API. To any other it is `otherwise`."""

    subject: object
    operands: Sequence[Expr]
    otherwise: Expr


class Block(NamedTuple):
    """Statements inside an expression. With no `result`, it gives what they print."""

    body: Body
    result: Expr | None = None
    isolated: bool = False  # what they assign is forgotten afterwards


class Import(NamedTuple):
    """A module of the project, or one name in it."""

    paths: Sequence[str]  # where it may be, without a suffix; with none, wherever the name is defined
    name: str
    span: Span


class Scoping(Enum):
    LEXICAL = auto()
    DYNAMIC = auto()  # it sees its caller's variables
    MACRO = auto()  # it has none of its own


class Parameter(NamedTuple):
    name: str
    default: Expr | None = None
    rest: bool = False


class Function(NamedTuple):
    """Its body is lowered when it is first needed: most never are."""

    name: str
    parameters: Sequence[Parameter]
    body: Callable[[], Body]
    span: Span
    source: str
    scoping: Scoping = Scoping.LEXICAL
    binds: str = ""  # for a method: `self`, `class`, `property` or `setter`
    is_command: bool = False  # any word that is run may name it
    always: bool = False  # it runs with no call, as a recipe does


class Class(NamedTuple):
    name: str
    bases: Sequence[Expr]
    body: Body
    fields: Sequence[str] = ()  # what a constructor that is not written out sets


class Where(Enum):
    """The scope that an assignment writes."""

    OWN = auto()
    NEAREST = auto()  # that which has the name, or else the outermost
    PARENT = auto()
    CALLER = auto()  # the parent of the function or the file, past any `Scoped`
    OUTERMOST = auto()


class Unpack(NamedTuple):
    targets: Sequence[Target]
    span: Span


class Assign(NamedTuple):
    target: Target
    value: Expr
    where: Where = Where.OWN


class Append(NamedTuple):
    """Changes a variable by an operation on its value. For a list, every name for it sees the change."""

    target: Target
    operation: Operation
    values: Sequence[Expr]
    where: Where = Where.NEAREST


class Export(NamedTuple):
    """Other programs can read the variable."""

    name: str
    beyond_project: bool = True


class If(NamedTuple):
    condition: Expr
    then: Body
    otherwise: Body = ()


class ForEach(NamedTuple):
    target: Target
    items: Expr
    body: Body
    span: Span
    where: Where = Where.OWN
    attempts: bool = False  # it stops at the first turn that works


class While(NamedTuple):
    condition: Expr
    body: Body
    span: Span


class Attempt(NamedTuple):
    """One of several ways to do a thing, which are tried until one works. They share the span."""

    span: Span
    number: int
    body: Body


class Within(NamedTuple):
    """What the place of these statements says of every command in them."""

    context: Context
    body: Body


class Scoped(NamedTuple):
    """Statements with variables of their own. However they end, those that are `kept` go up."""

    body: Body
    kept: Sequence[Name | Computed]
    span: Span


class Return(NamedTuple):
    value: Expr | None = None


class Leave(Enum):
    BREAK = auto()
    CONTINUE = auto()
    ABORT = auto()  # the program fails, so what was assigned on the way here reaches nothing


class Include(NamedTuple):
    """Runs another file. `paths` are formats for the name, tried in turn."""

    name: Expr
    span: Span
    language: str
    paths: Sequence[str] = ("{}",)
    optional: bool = False
    own_scope: bool = False
    shares: str | None = None  # it runs once as a module, and its names with this prefix are taken over
    writes_if_missing: bool = False  # if it is missing, it may be a file of settings


class ExternalWrite(NamedTuple):
    """Code that is not followed may set any variable in sight, or any attribute of `owner`."""

    reason: str
    span: Span
    owner: Expr | None = None
    names: str = HOLE  # where something is known of the name


class Interpret(NamedTuple):
    """Runs text as code. `lower` is also given the names of the variables in scope."""

    text: Expr
    lower: Callable[[View, Collection[str]], Body]
    span: Span
    isolated: bool = True
    is_process: bool = False  # a shell of its own runs the text as it stands, and nothing reads the output


class Consult(NamedTuple):
    """Adds to a record that all files of one program share, or lowers what depends on all that is in it."""

    record: Callable[[], Any]  # makes it when it is first needed, and is its key
    lower: Callable[[Any], Body | None]


class Print(NamedTuple):
    """Output, which a `Block` may capture. Otherwise, a message is for a person alone, and may change."""

    value: Expr
    span: Span
    is_message: bool = True
    fragile: bool = False  # its values are put in before its quotes are read


class Do(NamedTuple):
    value: Expr


class Module(NamedTuple):
    body: Body
    span: Span
    is_script: bool = True  # a variable that is not set is empty rather than an error


Target: TypeAlias = Name | Attribute | Computed | Unpack | Opaque
Expr: TypeAlias = (
    Literal | Name | Computed | Attribute | Apply | Choice | Opaque | Each | Late | Call | Run | Block
) | (Import | Function | Class | Watched | Positional)
Stmt: TypeAlias = (
    Assign | Append | Export | If | ForEach | While | Attempt | Within | Return | Leave | Include
) | (ExternalWrite | Scoped | Interpret | Consult | Print | Do)
Body: TypeAlias = Sequence[Stmt]

TRUE, FALSE, NOTHING = Literal(True), Literal(False), Literal(None)
ARGUMENTS = "@"
"""The variable that holds the arguments of a script, or of one of its functions."""
FOLDER = "#folder"
"""The variable that holds where `cd` has led."""
LOCK = "!"
"""After the name of a variable: true while assignments to it are ignored, as after Make's `override`."""
COMMAND = "()"
"""In front of the name of a script's function, which may also be that of a variable."""
SUPER = "super()"
"""The variable that holds a method's object, as the classes past its own see it."""


def opaque(reason: str, span: Span = NOWHERE, uses: Sequence[Expr] = ()) -> Opaque:
    return Opaque(Unknown(reason, span), uses)


def negated(condition: Expr) -> Expr:
    return Choice(condition, FALSE, TRUE)


def cascade(arms: Sequence[tuple[Expr, Body]], otherwise: Body) -> Body:
    """`if`, `elif` and so on. A long one is cut into several, so that it nests only so deep."""
    if len(arms) > LONGEST_CASCADE:
        return [*cascade(arms[:LONGEST_CASCADE], ()), *cascade(arms[LONGEST_CASCADE:], otherwise)]
    for condition, body in reversed(arms):
        otherwise = otherwise if condition == FALSE else [If(condition, body, otherwise)]
    return otherwise
