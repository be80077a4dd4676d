"""Short messages, each with its fix, for a Prefect server that refuses a request or doesn't answer."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import httpx
from prefect.settings import get_current_settings

from termloom_data.errors import InputError, TermloomError

_DETAIL_LENGTH = 200


def _failed_request(error: BaseException | None, api: str) -> httpx.HTTPError | None:
    """Return the failed request to the API that led to an error, unless the error is explained already."""
    while error and not isinstance(error, TermloomError):
        if isinstance(error, httpx.HTTPError):
            with suppress(RuntimeError):  # An error that was raised with no request.
                return error if str(error.request.url).startswith(str(httpx.URL(api))) else None
        error = error.__cause__
    return None


def _credentials_advice() -> str:
    api = get_current_settings().api
    if api.auth_string:  # Prefect sends this one if both are set.
        return (
            "refused PREFECT_API_AUTH_STRING. Set it to the server's user:password. "
            "For Prefect Cloud, unset it and set PREFECT_API_KEY."
        )
    if api.key:
        return (
            "refused PREFECT_API_KEY. Set it to a current key for this workspace. "
            "For a self-hosted server, set PREFECT_API_AUTH_STRING to its user:password."
        )
    return (
        "needs credentials. Set PREFECT_API_AUTH_STRING to its user:password, "
        "or for Prefect Cloud set PREFECT_API_KEY."
    )


def _status(response: httpx.Response) -> str:
    """Return a response's status, with the server's reason if it gives one."""
    with suppress(ValueError, KeyError, TypeError):
        return f"{response.status_code}: {' '.join(str(response.json()['detail']).split())[:_DETAIL_LENGTH]}"
    return f"{response.status_code} {response.reason_phrase}".strip()


def _explain(error: httpx.HTTPError, api: str) -> TermloomError | None:
    server = f"The Prefect server at {httpx.URL(api).copy_with(username=None, password=None)}"
    if not isinstance(error, httpx.HTTPStatusError):
        cause = f" ({error})" if isinstance(error, httpx.ConnectError | httpx.UnsupportedProtocol) else ""
        return TermloomError(f"{server} doesn't answer{cause}. Start it, or correct or unset PREFECT_API_URL.")
    response = error.response
    if response.status_code == httpx.codes.UNAUTHORIZED:
        return InputError(f"{server} {_credentials_advice()}")
    if response.status_code == httpx.codes.FORBIDDEN and "plan" in response.text.lower():
        return InputError(
            f"{server} refused ({_status(response)}). Termloom's deployments need a plan with work pools of the "
            "type process. Change the plan, or use `termloom up`, or call `termloom rebuild` from cron."
        )
    if response.status_code == httpx.codes.FORBIDDEN:
        return InputError(
            f"{server} refused ({_status(response)}). Check that PREFECT_API_KEY or PREFECT_API_AUTH_STRING is "
            "set and right, and that its role may run and deploy flows."
        )
    if response.is_server_error:
        return TermloomError(f"{server} failed ({_status(response)}). See its log, and try again.")
    return None


@contextmanager
def explaining_refusals() -> Iterator[None]:
    """Turn a failed request to the server in Prefect's settings into an error that says what to do."""
    try:
        yield
    except Exception as error:
        api = get_current_settings().api.url or ""
        if (failure := _failed_request(error, api)) and (explained := _explain(failure, api)):
            raise explained from None
        raise


def require_server() -> None:
    """Raise an error unless Prefect's settings name a server that answers and accepts their credentials."""
    from prefect.client.orchestration import get_client
    from prefect.exceptions import ObjectNotFound

    api = get_current_settings().api
    if not api.url:
        raise InputError("No Prefect server is named. Set PREFECT_API_URL, or use `termloom up`.")
    key = api.key.get_secret_value() if api.key and not api.auth_string else ""
    if not all("!" <= character <= "~" for character in key):
        raise InputError("PREFECT_API_KEY has a space, a line break or a character outside ASCII. Copy it again.")
    try:
        with explaining_refusals(), get_client(sync_client=True) as client:
            client.read_flows(limit=1)  # The health check would pass without credentials.
    except (httpx.HTTPError, httpx.InvalidURL, ObjectNotFound, ValueError):
        raise InputError(
            "PREFECT_API_URL: no Prefect API is at this address. That of a self-hosted server ends in /api, and "
            "that of Prefect Cloud in /workspaces/ID."
        ) from None
