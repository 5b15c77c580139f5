"""Sends notices as e-mail from a thread of its own, so that a slow or dead server delays nothing else."""

from __future__ import annotations

import os
import queue
import smtplib
import ssl
import textwrap
from collections.abc import Callable
from email.message import EmailMessage
from email.utils import formatdate, make_msgid

from anunnaki_ros.mape.profile import Email
from anunnaki_ros.nodes.shell import in_background

PASSWORD_VARIABLE = "ANUNNAKI_SMTP_PASSWORD"
MOST_WAITING = 100
TIMEOUT = 10.0


class Mailer:
    def __init__(self, settings: Email, complain: Callable[[str], None]) -> None:
        self._settings = settings
        self._complain = complain
        self._waiting: queue.Queue[tuple[str, str]] = queue.Queue(MOST_WAITING)
        if settings.user and PASSWORD_VARIABLE not in os.environ:
            complain(f"e-mail will fail: {PASSWORD_VARIABLE} is not set")
        in_background(self._work)

    def post(self, subject: str, body: str) -> None:
        try:
            self._waiting.put_nowait((subject, body))
        except queue.Full:
            self._complain(f"e-mail '{subject}' was not sent: {MOST_WAITING} others are waiting")

    def _work(self) -> None:
        while True:
            subject, body = self._waiting.get()
            try:
                self._send(subject, body)
            except (OSError, ValueError) as error:
                self._complain(f"e-mail '{subject}' was not sent through {self._settings.host}: {error}")

    def _send(self, subject: str, body: str) -> None:
        settings = self._settings
        message = EmailMessage()
        message["From"], message["To"] = settings.sender, ", ".join(settings.to)
        message["Subject"] = textwrap.shorten(f"[anunnaki] {subject}", 120)
        message["Date"], message["Message-ID"] = formatdate(), make_msgid(domain=settings.sender.partition("@")[2])
        message.set_content(body)
        context = ssl.create_default_context()
        with (
            smtplib.SMTP_SSL(settings.host, settings.port, timeout=TIMEOUT, context=context)
            if settings.security == "tls"
            else smtplib.SMTP(settings.host, settings.port, timeout=TIMEOUT)
        ) as server:
            if settings.security == "starttls":
                server.starttls(context=context)
            if settings.user:
                server.login(settings.user, os.environ.get(PASSWORD_VARIABLE, ""))
            if refused := server.send_message(message):
                self._complain(f"e-mail '{subject}' was refused for {', '.join(refused)}")
