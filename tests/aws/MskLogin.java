import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.UnsupportedCallbackException;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerToken;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallback;

/** Has msk.py judge each token. It answers "END PRINCIPAL", or 0 and a reason. */
public class MskLogin implements AuthenticateCallbackHandler {
    record Token(String value, long lifetimeMs, String principalName, Set<String> scope, Long startTimeMs)
            implements OAuthBearerToken {}

    public void configure(Map<String, ?> configs, String mechanism, List<AppConfigurationEntry> jaas) {}

    public void close() {}

    public void handle(Callback[] callbacks) throws IOException, UnsupportedCallbackException {
        if (!(callbacks[0] instanceof OAuthBearerValidatorCallback login))
            throw new UnsupportedCallbackException(callbacks[0]);
        var judge = URI.create(System.getProperty("judge")).toURL();
        var request = (HttpURLConnection) judge.openConnection(Proxy.NO_PROXY);
        request.setDoOutput(true);
        request.getOutputStream().write(login.tokenValue().getBytes());
        String[] answer = new String(request.getInputStream().readAllBytes()).split(" ", 2);
        if (answer[0].equals("0"))
            throw new SaslAuthenticationException(answer[1]);
        login.token(new Token(login.tokenValue(), Long.parseLong(answer[0]), answer[1], Set.of(), null));
    }
}
