# Synthetic and model-labelled. Each edit makes the faithful answer unfaithful.
- question: "I lost my phone and can't find my recovery codes. How do I get back in?"
  articles: [policies/account-recovery.md, security/two-factor.md]
  answer: |
    Sorry to hear about your phone. Since the recovery codes are gone too, support can reset two-factor authentication for you. A workspace admin has to confirm your identity, and a 24 hour hold has to pass, which cannot be shortened. You'll get an email when the hold starts. When you set up two-factor again under Profile > Security, store the ten recovery codes somewhere safe, away from your phone.

    That email is there so that you can stop a request you did not make. For the future, two-factor also works with hardware security keys, and you can register several of them, so we suggest keeping a spare one.
  reused: ["when the hold starts", "when the hold has passed"]
  added: ["confirm your identity", "confirm your identity on a video call"]

- question: "We don't want our Enterprise contract to renew. Can you end it for us?"
  articles: [policies/cancellation.md, billing/plans-and-pricing.md]
  answer: |
    Thanks for letting us know. Support agents can't end a contract, so this needs to go through your account manager. To stop the renewal, send them written notice at least 60 days before the renewal date. They will then confirm it in writing. The Cancel subscription option under Settings > Billing is for Starter and Pro subscriptions, while Enterprise is priced by annual contract and comes with a named account manager.

    If you're considering a smaller plan afterwards, Pro costs $29 per editor per month with unlimited dashboards and up to 25 data sources, while Starter costs $12 per editor per month with up to 10 dashboards and 3 data sources.
  reused: ["60 days before", "60 days after"]
  added: ["They will then confirm it in writing.", "They will then confirm it in writing. Late notice carries a penalty of one month's fees."]

- question: "We have 18 dashboards on Pro. What happens to them if we move to Starter?"
  articles: [policies/cancellation.md, billing/plans-and-pricing.md, billing/seats.md]
  answer: |
    None of your dashboards will be erased. Here's what to expect:

    - **Timing:** The downgrade takes effect at the start of your next billing cycle.
    - **Dashboards:** Starter includes up to 10, so the ones above that limit will be locked. They unlock again if you upgrade.
    - **Data sources:** Starter connects to at most 3, compared with 25 on Pro.
    - **Price:** You'll pay $12 per editor per month instead of $29.
  reused: ["$12 per editor per month instead of $29", "$29 per editor per month instead of $12"]
  added: ["will be locked.", "will be locked, starting with the least recently viewed."]

- question: "We closed our workspace. How long do you hold the data, and can it be wiped sooner?"
  articles: [policies/data-retention.md, security/encryption.md]
  answer: |
    Here is how retention works after closing:

    - **Standard period:** We keep the data for 90 days and then erase it permanently.
    - **Reminder:** The owner gets an email one week before erasure.
    - **Early erasure:** The owner can ask in writing to have it erased sooner. The privacy team carries this out and sends a certificate.
    - **Backups:** Encrypted backups are kept for 35 days and then overwritten.
  reused: ["The privacy team carries", "Support carries"]
  added: ["sends a certificate", "sends a certificate signed by an independent auditor"]

- question: "How is a GDPR erasure request handled, and does it cost anything?"
  articles: [policies/eu-data-rights.md, policies/data-retention.md]
  answer: |
    There is no charge for a GDPR erasure request. The process looks like this:

    1. Support forwards your request on to the privacy team rather than acting on it directly.
    2. The requester's identity is verified.
    3. We complete the request within 25 days of that verification.

    The same process and deadline apply if you want to make a GDPR access request instead.

    Separately, if you've closed a workspace and don't want to wait the usual 90 days for its data to be erased, the owner can ask in writing for early erasure, and the privacy team will send a certificate.
  reused: ["There is no charge", "There is a charge"]
  added: ["identity is verified", "identity is verified against a passport or national ID card"]

- question: "How quickly will support reply to me?"
  articles: [policies/service-levels.md, billing/plans-and-pricing.md]
  answer: |
    The time to a first response depends on your plan:

    - **Starter:** within 2 business days
    - **Pro:** within 8 business hours
    - **Enterprise:** within 1 hour

    Business hours are Monday to Friday in your workspace's time zone. If your whole workspace is unreachable, the report is escalated to the on-call engineer immediately, whichever plan you're on. During such an outage we post updates on the status page every half hour.
  reused: ["whichever plan you're on", "but not on Starter"]
  added: ["Monday to Friday", "9am to 6pm, Monday to Friday,"]

- question: "How do I add 30 colleagues at once?"
  articles: [account/invite-members.md, billing/seats.md]
  answer: |
    You can invite all 30 in one go:

    1. Open Settings > Members and choose **Invite people**.
    2. Paste the email addresses, separated by commas (up to 50 at a time).
    3. Pick the role these people will have.
    4. Choose **Send invitations**.

    Invitations expire after 72 hours and cost nothing while pending. Editors and admins take a seat from the moment they accept, while viewers are always free.
  reused: ["Editors and admins take a seat from the moment they accept, while viewers", "Viewers and admins take a seat from the moment they accept, while editors"]
  added: ["(up to 50 at a time)", "(up to 50 at a time), or upload them as a CSV file"]

- question: "Can I get the app in French and turn off all your emails?"
  articles: [account/profile-faq.md, dashboards/alerts.md]
  answer: |
    Hi there! You can switch the interface to French under Profile > Language, where English, German and Japanese are also available. Chart titles and column names won't be translated, since they appear as their authors wrote them. As for emails, you can stop the weekly digest by unticking it under Profile > Notifications. Messages about billing and security can't be turned off, so you'll continue to receive those.
  reused: ["under Profile > Language", "under Profile > Appearance"]
  added: ["German and Japanese", "German, Spanish and Japanese"]

- question: "I typed the wrong password too many times and I'm locked out. What do I do?"
  articles: [account/reset-password.md, security/two-factor.md]
  answer: |
    Don't worry, the lock lifts by itself. After 5 wrong password attempts, an account is locked for 15 minutes. If you can't remember your password, choose Forgot password on the sign-in page, enter your email address and follow the link we send you. Your new password needs at least 12 characters and must not appear in a known breach list. Spaces are allowed, and we don't force regular changes.
  reused: ["and we don't force", "and we force"]
  added: ["Spaces are allowed", "You can't reuse a previous password, but spaces are allowed"]

- question: "I'm the owner and want to hand the workspace to one of our editors. How?"
  articles: [account/roles.md, billing/invoices-faq.md]
  answer: |
    Ownership can only go to an admin, so there's one extra step:

    1. Have an admin open Settings > Members and change the editor's role to admin from the menu beside their name.
    2. Go to Settings > Workspace > Transfer ownership and hand the workspace to them.
    3. Ask them to accept by email.

    Once they accept, you become an admin. The subscription and its card stay exactly as they are.
  reused: ["you become an admin", "you become a viewer"]
  added: ["accept by email", "accept by email within seven days"]

- question: "Why has our workspace gone read-only, and how do I unlock it?"
  articles: [billing/failed-payments.md, data/refresh.md]
  answer: |
    A workspace becomes read-only when a payment has failed and the 14-day grace period has run out. In this mode your dashboards stay visible, but nobody can edit them and their numbers stop updating. The fix is to pay the open invoice, which unlocks the workspace straight away. If your card has expired, you can swap it under Settings > Billing > Payment method by choosing Replace card. I'm happy to help if anything is unclear.
  reused: ["nobody can edit them", "only an admin can edit them"]
  added: ["I'm happy to help if anything is unclear.", "Workspaces left unpaid for two months are deleted."]

- question: "What do I get in the free trial, and will I be charged at the end?"
  articles: [billing/free-trial.md, billing/plans-and-pricing.md]
  answer: |
    Great question! Here's how the trial works:

    - **Length:** It lasts 21 days and needs no credit card.
    - **Features:** You get every Pro feature, including alerts, embedding and API access, with room for ten editors.
    - **Sample data:** A sample shop database is there if you aren't ready to connect your own.
    - **At the end:** If you haven't picked a plan, the workspace is paused and nothing is charged.
  reused: ["alerts, embedding and API access", "alerts, embedding and the audit log"]
  added: ["with room for ten editors", "with room for ten editors and a free onboarding call"]

- question: "Last month's invoice is missing our VAT number. Can it be fixed?"
  articles: [billing/invoices-faq.md, billing/refunds.md]
  answer: |
    Yes, we can reissue an invoice with corrected details for up to 60 days after its date. To keep it from happening again, enter your VAT number under Settings > Billing > Tax details, and it will appear on all future invoices. Owners and billing contacts can download every invoice as a PDF from Settings > Billing > Invoices. The billing contact also receives a copy by email on the day it's issued.
  reused: ["up to 60 days", "up to 30 days"]
  added: ["as a PDF", "as a PDF or spreadsheet"]

- question: "Which plan do we need for five databases and alerts?"
  articles: [billing/plans-and-pricing.md, dashboards/alerts.md]
  answer: |
    Pro is the plan that fits. Starter connects to at most 3 data sources and doesn't include alerts, so it wouldn't cover either need. For $29 per editor per month, Pro gives you:

    - Up to 25 data sources
    - Up to 200 active alerts
    - Unlimited dashboards
    - Embedding, API access and live chat

    If you pay annually instead of monthly, you also get a 15% discount.
  reused: ["a 15% discount", "a 40% discount"]
  added: ["API access and live chat", "API access, custom branding and live chat"]

- question: "What are the refund terms on a new Enterprise contract?"
  articles: [billing/refunds.md, policies/service-levels.md]
  answer: |
    Enterprise refunds work as follows:

    - **Window:** You can request a full refund within 45 days of the contract start date.
    - **Who asks:** The request must come from the billing contact named on the order form.
    - **Deductions:** Onboarding services that were already completed are deducted.
    - **Late requests:** Anything after the window is passed to the billing team for review, because support agents can't approve an exception themselves.
  reused: ["the billing team for review, because support agents", "support agents for review, because the billing team"]
  added: ["already completed are deducted", "already completed are deducted, along with a processing fee"]

- question: "How are we billed if we add an editor mid-cycle and remove another later?"
  articles: [billing/seats.md, billing/plans-and-pricing.md]
  answer: |
    **Adding an editor:** The new seat is prorated by the day and charged on your next invoice. On an annual subscription, you get a separate invoice for added seats at the end of the month. There's no fee for making the change.

    **Removing an editor:** The seat is free for someone else at once, and the bill goes down at the next renewal. To stop paying for an empty seat, lower the seat count under Settings > Billing > Seats before that date.

    For reference, each owner, admin and editor takes one seat from the moment they accept their invitation, at $12 per month on Starter or $29 on Pro. Viewers are free on every plan and never use a paid seat.
  reused: ["by the day", "by the month"]
  added: ["before that date.", "before that date. Unused days are returned as account credit."]

- question: "We keep getting HTTP 429 from the API on Pro. Would a second token help?"
  articles: [integrations/api.md, billing/plans-and-pricing.md]
  answer: |
    A second token won't help, because the rate limit is shared by all tokens in the workspace. HTTP 429 means you've gone over that limit, which is 120 requests per minute on Pro. The response comes with a Retry-After header. If you need more headroom, Enterprise allows 600 requests per minute. That plan starts at 50 editors, and the sales team can give you a quote.
  reused: ["which is 120 requests", "which is 500 requests"]
  added: ["a Retry-After header", "a Retry-After header and an X-RateLimit-Remaining header"]

- question: "Is it safe to point Tallyfern at our production Postgres?"
  articles: [integrations/postgresql.md, security/encryption.md, troubleshooting/connection-errors.md]
  answer: |
    Tallyfern never writes to your database, and any tables its user can't read stay hidden. Connections require SSL, and your database password is held in a separate vault where nobody can read it back once saved. As for load, Tallyfern opens up to ten connections at once, a number you can lower under Edit connection > Advanced. We also suggest using a read replica, so heavy charts don't slow down your application.

    The way to set this up is with a dedicated read-only user that has the SELECT privilege on just the tables you want to chart, plus USAGE on each schema. On our side, customer data is encrypted at rest with AES-256 and in transit with TLS 1.2 or later, and keys are rotated every year.
  reused: ["nobody can read it back", "you can read it back"]
  added: ["a separate vault", "a separate hardware-backed vault"]

- question: "Can we get a dashboard posted to Slack at a set time?"
  articles: [integrations/slack.md, data/scheduled-exports.md]
  answer: |
    Absolutely, that's what Slack snapshots do. First, an admin installs the app from Settings > Integrations > Slack and approves it on the page that opens. You can then set up a snapshot from Share > Send to Slack and pick the time. It posts up to 8 charts from the dashboard as images, each linking back to the live chart. Note that one Tallyfern workspace connects to just one Slack team.

    If you want the snapshot in a private channel, type /invite @Tallyfern there first, and the channel will appear in the list within a minute. Everyone in that channel will be able to see the images, whether or not they're a Tallyfern member.
  reused: ["up to 8 charts", "up to 4 charts"]
  added: ["as images,", "as images with a short written summary,"]

- question: "Why do we sometimes receive the same webhook twice?"
  articles: [integrations/webhooks.md, integrations/slack.md]
  answer: |
    This is a side effect of retries. If your endpoint is down or doesn't answer in 10 seconds, we retry the webhook 6 times with growing pauses. As a result, events can arrive twice or out of order. The way to handle it is to use the event id and ignore any repeats. It's also worth making sure that your endpoint is reachable from the internet and answers within the time limit.
  reused: ["10 seconds, we retry the webhook 6 times", "6 seconds, we retry the webhook 10 times"]
  added: ["with growing pauses", "with growing pauses, then disable the endpoint"]

- question: "Why did my alert come late and then not fire a second time? We're on Pro."
  articles: [dashboards/alerts.md, data/refresh.md]
  answer: |
    Two things are likely at play here. First, thresholds are checked only when new figures arrive, and on Pro dashboards refresh automatically every hour, so an alert can lag behind the real change. Second, after an alert fires it stays silent for 6 hours, even if the metric crosses the threshold again. You can change that cooldown on each alert. For fresher figures, editors can also use the Refresh now button up to 20 times per day for each data source.
  reused: ["every hour,", "every 24 hours,"]
  added: ["on each alert.", "on each alert, down to a minimum of 15 minutes."]

- question: "Can I show a dashboard to a client who has no account?"
  articles: [dashboards/sharing.md, account/roles.md]
  answer: |
    Yes, a public link lets people outside your company view a dashboard without signing in.

    - **Create it:** Go to Share > Public link.
    - **Protect it:** You can add a passcode if you like.
    - **Revoke it:** Turning the link off blocks it at once.

    If you can't create one, check with an admin, since admins can forbid public links for the whole workspace.
  reused: ["blocks it at once", "blocks it in 12 hours"]
  added: ["add a passcode", "add a passcode and an expiry date"]

- question: "I forwarded an export link to a colleague and it doesn't work. Why?"
  articles: [data/exports.md, data/scheduled-exports.md]
  answer: |
    That's expected, as only the person who started an export can use its download link. The link also stays valid for just 48 hours. Your colleague can run their own export by opening the chart menu, choosing Export and picking CSV, XLSX or Parquet. The file reflects whichever filters are active at that moment, so they should match yours first. Large files are prepared in the background, and we email the link when the file is ready.

    If your colleague needs this data regularly, a scheduled export can send it to Amazon S3, Google Cloud Storage or an SFTP server on an hourly, daily or weekly rhythm. You can set one up from the chart by choosing Export, then Schedule.
  reused: ["for just 48 hours", "for just 4 hours"]
  added: ["XLSX or Parquet", "XLSX, JSON or Parquet"]

- question: "Rows we deleted from our database still show in charts. Why?"
  articles: [data/refresh.md, integrations/postgresql.md]
  answer: |
    This is most likely down to incremental sync. It reads only new and changed rows, relying on a timestamp column that is updated on every write. Because of that, it doesn't notice rows that were removed at the source. To clear them out, run a full sync, which is what we recommend after any large clean-up. You can check the time of the last refresh at the foot of each chart.
  reused: ["run a full sync", "run an incremental sync"]
  added: ["after any large clean-up.", "after any large clean-up. A full sync also runs automatically every Sunday."]

- question: "Our nightly SFTP export has stopped arriving. How do I get it going again?"
  articles: [data/scheduled-exports.md, troubleshooting/connection-errors.md]
  answer: |
    It has probably been paused, which happens after 4 failed runs in a row. Whoever created the export would have been told by email. The usual cause is a changed key at the destination, so check that on your SFTP server first. Once you've corrected it, choose Resume to restart the schedule. Please note that the runs you missed are not sent again.

    While you're checking, remember that the destination needs write permission only. You also don't have to worry about the files that are already on the server, since file names carry the date and time of the run and an earlier file is never overwritten.
  reused: ["are not sent again", "are sent again"]
  added: ["Whoever created the export", "Every admin, as well as whoever created the export,"]

- question: "My spreadsheet upload fails with E3120. How do I fix it?"
  articles: [data/upload-spreadsheets.md, troubleshooting/connection-errors.md]
  answer: |
    E3120 tells you that the header row has a blank or repeated column name. To fix it, tidy up the top of your sheet:

    - Give every column its own name.
    - Remove any merged cells.
    - Delete any title lines above the header.

    Then upload the file again from Data sources > Upload a file. If it's a workbook with several sheets, focus on the first one, because that's the only one we read.
  reused: ["the header row has a blank or repeated column name", "the header row has formulas"]
  added: ["its own name.", "its own name, using only letters and digits."]

- question: "We rotated our database password and now every chart shows E4012."
  articles: [troubleshooting/connection-errors.md, security/encryption.md]
  answer: |
    That error means the database rejected the saved credentials, which is typical after a password rotation. Here's how to fix it:

    1. Open the data source.
    2. Choose **Edit connection**.
    3. Enter the current password and save.

    There's nothing more to do, as your charts will recover by themselves at the next sync. The new password is held in a separate vault, and nobody can read it back after it's saved.
  reused: ["rejected the saved credentials", "has no free connections left"]
  added: ["at the next sync", "at the next sync, and you'll get a confirmation email"]

- question: "A chart fails with E5008. Would upgrading raise the timeout?"
  articles: [troubleshooting/slow-dashboards.md, billing/plans-and-pricing.md]
  answer: |
    Upgrading won't help here, I'm afraid. E5008 appears when a chart query runs longer than 120 seconds, and that limit is the same on all plans and cannot be raised. The solution is to make the query faster. You can add a date filter, index the columns you filter on, or chart a summary table instead. To see which charts take longest, use the speedometer icon.

    If the dashboard as a whole feels sluggish too, check how many charts it holds, because dashboards with more than 25 load slowly. Splitting a large one into tabs helps, as only the tab that's open runs its queries.
  reused: ["longer than 120 seconds", "longer than 25 seconds"]
  added: ["or chart a summary table instead", "turn on query caching, or chart a summary table instead"]

- question: "Our fiscal year starts in April and our weeks start on Sunday. Can Tallyfern handle that?"
  articles: [troubleshooting/time-zones.md, account/roles.md]
  answer: |
    Yes, an admin can set both under Settings > Workspace > Calendar.

    - **Fiscal year:** It can begin in any month, including April, and quarters and year-to-date filters then follow it. A fiscal year is named after the calendar year in which it ends.
    - **Weeks:** Weekly charts start on Monday by default but can be switched to Sunday. Week numbers follow the ISO standard while Monday is chosen.
  reused: ["while Monday is chosen", "while Sunday is chosen"]
  added: ["switched to Sunday", "switched to Saturday or Sunday"]

- question: "I think I found a security bug in Tallyfern. Where do I report it?"
  articles: [security/encryption.md, policies/account-recovery.md]
  answer: |
    Thank you for flagging this. Please send your report to security@tallyfern.example and include the steps to reproduce the problem. We acknowledge each report by the next working day and keep you informed until it's fixed. While you investigate, test only against a workspace of your own. Also, leave passwords and tokens out of any support ticket, because a secret pasted there is treated as exposed and must be revoked.
  reused: ["only against a workspace of your own", "against any workspace"]
  added: ["until it's fixed.", "until it's fixed. Confirmed findings qualify for a cash reward."]

- question: "Our database is on a private network. Can you still reach it?"
  articles: [security/ip-allowlist.md, integrations/postgresql.md]
  answer: |
    Yes, Tallyfern can connect through an SSH tunnel to a bastion host on port 22.

    1. Copy our public key from the connection form to the bastion.
    2. Allow our addresses, 203.0.113.10 and 203.0.113.11, in your firewall.
    3. Choose Test connection on the data source page.

    Only key authentication is accepted, and the tunnel user doesn't need a shell. If you use a cloud firewall, a new rule can take a minute to apply.
  reused: ["Only key authentication is", "Key or password authentication is"]
  added: ["through an SSH tunnel", "through a site-to-site VPN or an SSH tunnel"]

- question: "Can I see who viewed a dashboard last year? We're on Enterprise."
  articles: [security/scim-and-audit-log.md, policies/data-retention.md]
  answer: |
    You can, using the audit log. It records dashboard views, sign-ins and permission changes for the last 24 months, so last year is covered. Admins can search it by person, action and date under Settings > Security > Audit log. Nobody can edit the entries, not even Tallyfern staff. If you'd like them in your own monitoring system, they can be streamed there as well.

    If the dashboard in question was deleted recently, it stays in the trash for 28 days, and any admin can restore it during that time along with its charts, filters and comments.
  reused: ["Nobody can edit the entries, not even Tallyfern staff", "Tallyfern staff can edit the entries"]
  added: ["by person, action and date", "by person, IP address, action and date"]

- question: "Nobody can sign in through SSO and we see E2107. Help!"
  articles: [security/sso.md, account/reset-password.md]
  answer: |
    Sorry for the disruption! E2107 means that your SAML signing certificate has expired. Here's the way back in:

    1. Have the workspace owner sign in with their password, which still works.
    2. Get fresh metadata from your identity provider.
    3. Upload it under Settings > Security > SSO.

    For next time, we warn admins two weeks before a certificate runs out, so keep an eye out for that notice.
  reused: ["Have the workspace owner sign in", "Have any member sign in"]
  added: ["we warn admins", "we warn admins by text message"]

- question: "What happens to my team if I make two-factor mandatory?"
  articles: [security/two-factor.md, policies/account-recovery.md]
  answer: |
    An admin can require it for all members under Settings > Security > Sign-in rules. Anyone who hasn't set it up will be asked to at their next sign-in, and they can't open any dashboard until they've finished. They can use an authenticator app or a hardware security key, but not SMS. Should someone later lose both their phone and their recovery codes, support can reset two-factor after an admin confirms their identity and a 24 hour hold has passed.

    It may help to tell them the steps ahead of time: open Profile > Security, choose Set up two-factor, scan the QR code and type the six-digit code from the app. They should then store their ten recovery codes somewhere safe, away from their phone.
  reused: ["after an admin confirms their identity and a 24 hour hold has passed", "at once"]
  added: ["for all members", "for all members, or for selected groups,"]

- question: "I subscribed as a private person in France last week and changed my mind. What are my options?"
  articles: [policies/eu-data-rights.md, billing/refunds.md]
  answer: |
    As a private consumer in the EU, you may withdraw from a new subscription within 14 days, and you don't have to give a reason. Since you subscribed last week, you're still within that period. Support will cancel the subscription and return your payment. Refunds go back to the original payment method and take 5 to 10 business days to reach your bank statement. Just note that this right of withdrawal doesn't apply to businesses.
  reused: ["within 14 days", "within 25 days"]
  added: ["Support will cancel", "Once you fill in our withdrawal form, support will cancel"]

- question: "My teammate's invitation from last week doesn't work. Can I forward mine?"
  articles: [account/invite-members.md, billing/seats.md]
  answer: |
    Forwarding yours won't have any effect, because an invitation works only for the address it was sent to. Your teammate's has simply expired, as invitations last 72 hours. An admin can resend it from the Pending tab. There's no cost while it's pending, and if they're joining as an editor, they take a seat only from the moment they accept. If they're joining as a viewer, they won't use a paid seat at all.
  reused: ["from the moment they accept", "from the moment it is sent"]
  added: ["from the Pending tab", "from the Pending tab, up to three times"]

- question: "One user gets E2110 when signing in with SSO. What's wrong?"
  articles: [security/sso.md, account/invite-members.md]
  answer: |
    E2110 means that the NameID sent by your identity provider doesn't match any member's email address. In your provider's settings, set the NameID format to `emailAddress`. Then ask the user to try again in a private window. If they aren't a member of the workspace yet, you can invite them from Settings > Members by choosing Invite people. That invitation will expire after 72 hours.
  reused: ["E2110 means", "E2107 means"]
  added: ["any member's email address", "any member's email address, and the match is case-sensitive"]

- question: "We've hit the alert limit on Pro. Do we have to delete some?"
  articles: [dashboards/alerts.md, billing/plans-and-pricing.md]
  answer: |
    No, you don't have to delete anything. A Pro workspace can have up to 200 active alerts, and alerts that are switched off don't count toward that. Switching off the ones you don't currently need will therefore make room for new ones. If you need more running at the same time, Enterprise has no limit on alerts. It starts at 50 editors and is priced by annual contract, so ask the sales team for a quote.

    Besides unlimited alerts, that plan adds automatic user provisioning, the audit log, an uptime commitment and a named account manager. Let me know if you'd like more detail on any of those before you decide.
  reused: ["up to 200 active", "up to 25 active"]
  added: ["make room for new ones.", "make room for new ones. You can also buy extra alerts as an add-on."]

- question: "Does Tallyfern have a dark theme, and will it affect printouts?"
  articles: [account/profile-faq.md, data/exports.md]
  answer: |
    Yes, it does! You can switch on dark mode under Profile > Appearance. If you'd rather not manage it by hand, it can also follow the setting of your operating system. Your printouts won't be affected, because printed pages always have a white background. Feel free to reach out if there's anything else you'd like to adjust in your profile, such as the language.
  reused: ["always have a white background", "follow the setting of your operating system"]
  added: ["under Profile > Appearance", "under Profile > Appearance or with a keyboard shortcut"]

- question: "I'm an editor. Can I make myself an admin so I can add a connection?"
  articles: [account/roles.md, billing/seats.md]
  answer: |
    No, nobody can raise their own role, so you'll need to ask an existing admin. They can do it from Settings > Members by opening the menu beside your name. The new role applies the next time you load a page, and from then on you can manage connections and members. It won't take an extra seat either, since editors and admins each take one. Control of the subscription stays with the owner.
  reused: ["the next time you load a page", "at the next renewal"]
  added: ["beside your name", "beside your name and getting the owner's approval"]
