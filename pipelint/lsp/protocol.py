"""The errors that the protocol names for a request out of turn or with bad parameters.

pygls leaves such a request unanswered, or answers it with a traceback.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.protocol import LanguageServerProtocol

_Codes = types.ErrorCodes


class _Unreadable(NamedTuple):
    """A request whose parameters are not those of its method."""

    id: int | str
    method: str


class Protocol(LanguageServerProtocol):
    def structure_message(self, data: dict[str, Any]) -> Any:
        try:
            return super().structure_message(data)
        except JsonRpcException:
            if "id" in data and "method" in data:
                return _Unreadable(data["id"], str(data["method"]))
            raise

    def handle_message(self, message: Any) -> None:
        method = getattr(message, "method", None)
        refusal = self._refusal(message) if method not in (None, types.EXIT) else None
        if refusal is None:
            super().handle_message(message)
        elif hasattr(message, "id"):  # a notification out of turn is dropped
            self._send_response(message.id, error=types.ResponseError(*refusal))

    def _refusal(self, message: Any) -> tuple[int, str] | None:
        initialized = self._workspace is not None
        if self._shutdown:
            return _Codes.InvalidRequest, "the server has been shut down"
        if message.method == types.INITIALIZE and initialized:
            return _Codes.InvalidRequest, "`initialize` may be sent only once"
        if message.method != types.INITIALIZE and not initialized:
            return _Codes.ServerNotInitialized, "`initialize` must come first"
        if not isinstance(message, _Unreadable):
            return None
        if message.method in self.fm.features or message.method in self.fm.builtin_features:
            return _Codes.InvalidParams, f"these are not the parameters of `{message.method}`"
        return _Codes.MethodNotFound, f"pipelint does not answer `{message.method}`"
