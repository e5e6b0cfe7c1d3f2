"""The C++ library's fitted models as dictionaries of plain values, to pickle and save."""

from typing import Any, TypeAlias, TypeVar

from . import _core

Record: TypeAlias = dict[str, Any]
Model = TypeVar("Model")


def record_of(model: Any) -> Record:
    fields = (name for name, kind in vars(type(model)).items() if isinstance(kind, property))
    values = {name: getattr(model, name) for name in fields}
    return {
        name: record_of(value) if type(value).__module__ == _core.__name__ else value
        for name, value in values.items()
    }


def restored(model: Model, record: Record) -> Model:
    for name, value in record.items():
        if isinstance(value, dict):
            restored(getattr(model, name), value)
        else:
            setattr(model, name, value)
    return model
